"""Finds a person's name in their words, said or spelled or both."""

import re
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from askwise.domain.symbols import bare
from askwise.english.dictation.characters import Dictated
from askwise.english.dictation.spelling import Piece, pieces_of, tokens_of
from askwise.english.everyday import COMMON, GLUE

MAX_WORDS, ALIKE = 6, 55  # the second in percent, for two spellings of one word
_INTRODUCTION = re.compile(
    r"(?i)\b(?:(?:my |the )?(?:full |first |last |family )?(?:sur)?name(?: is|['\u2019]?s| would be|:)|call me"
    r"|(?:under|in) the name(?: of)?|(?P<weak>this is|i['\u2019]?m|i am|under))\s+"
)
_FIRST, _LAST = r"(?:my )?(?:first|given) name(?: is)?", r"(?:my )?(?:last |family |sur)name(?: is)?"
_BOTH_NAMES = (
    re.compile(rf"(?i)\b{_FIRST} (?P<first>.{{1,80}}?),? (?:and )?{_LAST} (?P<last>.+)"),
    re.compile(rf"(?i)\b{_LAST} (?P<last>.{{1,80}}?),? (?:and )?{_FIRST} (?P<first>.+)"),
)
_AFTER_NAMES = frozenset(
    (
        "without",
        "calling",
        "speaking",
        "and",
        "please",
        "thanks",
        "thank",
        "spelled",
        "spelt",
        "with",
        "thats",
        "here",
        "i",
        "id",
    )
)
_PARTICLES = frozenset(("van", "von", "der", "den", "de", "da", "di", "du", "del", "la", "le", "bin", "al"))
_TITLE = re.compile(r"(?i)(?:mr|mrs|ms|miss|dr)\b\.? ")


def is_introduced(text: str) -> bool:
    """Whether it gives a name though none was asked for. "I'm Italian" does not."""
    found = _introduction(text)
    return found is not None and (not found["weak"] or bool(re.match(r"[A-Z]\w+ [A-Z]\w", text[found.end() :])))


def read_name(text: str, before: str) -> Dictated | None:
    """What is spelled, or said alone, takes the place of the word like it, also in the name from `before`."""
    text = re.sub(r"(?i)(?<=with) an?\b", lambda found: " " * len(found[0]), text)  # "with a y" spells nothing
    for both in filter(None, (each.search(text) for each in _BOTH_NAMES)):
        if (first := read_name(both["first"], "")) and (last := read_name(both["last"], "")):
            end = max(both.start("first") + first.end, both.start("last") + last.end)
            return Dictated(f"{first.characters} {last.characters}", both.start(), end)
    spelled = [*_spelled(text)]
    said = _said(text[: spelled[0].start] if spelled else text)
    if spelled and len(spelled[0].characters) == 2 and (whole := _said(text)) and whole.end > spelled[0].end:
        said, spelled = whole, []  # initials, as in "J K Rowling"
    name = (respelled(before, said.characters) or said.characters) if said else ""
    for each in spelled:
        word = capitalised(each.characters)
        if said and any(part.startswith(word) and len(part) > len(word) + 1 for part in said.characters.split()):
            continue  # only its hard beginning was spelled, as in "Dvorak, D V"
        name = respelled(name or before, word) or f"{name} {word}".strip()
    parts = [*filter(None, [said]), *spelled]
    if spelled and not before and (rest := _said(text[spelled[-1].end :])) and not respelled(name, rest.characters):
        name = f"{name} {rest.characters}"  # "Jon, J O N, Smith"
        parts.append(rest._replace(end=spelled[-1].end + rest.end))
    return Dictated(name, parts[0].start, parts[-1].end) if parts else None


def respelled(name: str, spelling: str) -> str | None:
    """The name, with a spelling in place of the words that are most like it. None if none are."""
    words, letters = name.split(), bare(spelling).replace(" ", "")
    spans = combinations(range(len(words) + 1), 2)
    scored = ((fuzz.ratio(bare("".join(words[start:end])), letters), start, end) for start, end in spans)
    score, start, end = max(scored, default=(0, 0, 0))
    if score < ALIKE or (" " in spelling and len(spelling.split()) >= len(words)):
        return None if score < ALIKE else spelling
    old = " ".join(words[start:end])
    if " " not in spelling and bare(old).replace(" ", "") == letters:
        return name  # with its accents and capitals
    if len(old.split()) > len(spelling.split()) == 1:  # the spaces stay where they were
        edits = Levenshtein.editops(old.lower(), spelling.lower())
        for edit in reversed([each for each in edits if old[each.src_pos : each.src_pos + 1] == " "]):
            if edit.tag != "insert":
                spelling = f"{spelling[: edit.dest_pos]} {spelling[edit.dest_pos :]}"
        spelling = capitalised(spelling.lower())
    return " ".join([*words[:start], spelling, *words[end:]])


def capitalised(name: str) -> str:
    """A word in mixed case stays as it was given."""
    return " ".join(
        word if (word != word.lower() and word != word.upper()) or (at and word in _PARTICLES) else word.title()
        for at, word in enumerate(name.split())
    )


def _introduction(text: str) -> re.Match[str] | None:
    return min(_INTRODUCTION.finditer(text), key=lambda found: bool(found["weak"]), default=None)


def _said(text: str) -> Dictated | None:
    """The words after an introduction, or at the start, if the sentence does not run on from them."""
    introduction = _introduction(text)
    if not introduction and re.search(r"(?i)\b(?:make it|instead|how about)\b", text):  # a change of something else
        return None
    tokens = [token for token in tokens_of(text) if token.start >= (introduction.end() if introduction else 0)]
    while tokens and (tokens[0].word in GLUE or not tokens[0].word[0].isalnum() or _TITLE.match(text, tokens[0].start)):
        tokens.pop(0)
    is_shouted, count = text.isupper(), 0
    for token in tokens:
        is_capital = token.text.istitle() and token.start > 0 and token.word not in _AFTER_NAMES and not is_shouted
        is_word = not any(map(str.isdigit, token.word)) and token.word[0].isalpha()
        is_mark = count and (token.word == "-" or (token.word == "." and len(tokens[count - 1].word) == 1))
        if not (is_mark or (is_word and (token.word not in COMMON or (is_capital and bool(count or introduction))))):
            break
        count += 1
    following = tokens[count].word if count < len(tokens) else "."
    runs_on = following == "?" or (following[0].isalnum() and following not in _AFTER_NAMES)
    if not count or (runs_on and not (introduction and not introduction["weak"])):
        return None
    name = capitalised(text[tokens[0].start : tokens[count - 1].end].rstrip("-. ").replace("\u2019", "'"))
    end = tokens[count - 1].end
    if (
        following == "," and (fuller := _said(text[end:])) and name in fuller.characters.split()[1:]
    ):  # "Bond, James Bond"
        return Dictated(fuller.characters, tokens[0].start, end + fuller.end)
    start = introduction.start() if introduction else tokens[0].start
    return Dictated(name, start, end) if len(name.split()) <= MAX_WORDS else None


def _spelled(text: str) -> Iterator[Dictated]:
    """Each word that is given letter by letter. A comma ends one, unless commas part all the letters."""
    pieces = [*pieces_of(text, True, "' ")]

    def is_spelling(at: int) -> bool:
        start, end, characters, kind = pieces[at]
        words = text[start:end]
        is_letter = len({*characters}) == 1 and (characters.isalpha() or words.lower() in ("oh", "apostrophe", "space"))
        is_short = len(words) == 1 or " " in words or words.lower() in ("oh", "apostrophe", "space")
        return kind == "gap" or (is_letter and (is_short or (words.islower() and kind == "likely")))

    for spells, run in groupby(range(len(pieces)), is_spelling):
        letters = [pieces[at] for at in run if spells and pieces[at].characters]
        if len(letters) > 1:
            yield Dictated(_joined(text, letters).replace("0", "O").strip(), letters[0].start, letters[-1].end)


def _joined(text: str, letters: list[Piece]) -> str:
    """The commas around "V as in Victor" end no word, unless a word could well have ended before it."""
    gaps = [text[one.end : other.start] for one, other in pairwise(letters)]
    commas_end_words = 2 * sum(bool(re.search(r",|hyphen|dash", gap)) for gap in gaps) < len(gaps)
    has_hint = [bool(re.search(r"(?i) (?:as in|for|like) ", text[each.start : each.end])) for each in letters]
    characters = letters[0].characters
    for at, gap in enumerate(gaps):
        is_within_a_word = has_hint[at] or (has_hint[at + 1] and len(characters.rpartition(" ")[2]) < 3)
        if re.search("hyphen|dash", gap):
            characters += "-"
        elif "," in gap and commas_end_words and not is_within_a_word:
            characters += " "
        characters += letters[at + 1].characters
    return characters
