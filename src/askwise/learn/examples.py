"""Sentences with their meanings, for the learned understander: a user's own, and ones made from the domain."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, cast

from askwise.dialogue.acts import ACT_TYPES, Act, Meaning
from askwise.dialogue.agent_acts import PROMPTS, AgentAct, Check, Question, Remark
from askwise.dialogue.meanings import KINDS, WITH_VALUE
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, column_key, fold, tidy
from askwise.domain.wishes import OPEN, exactly
from askwise.english.speaking.speaker import Speaker
from askwise.english.understanding.spotting import Spotter
from askwise.english.words import ENGLISH, FILLERS, common_words, label
from askwise.tables.sheets import read_rows
from askwise.tables.sheets.writing import unguarded
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes

log = logging.getLogger("askwise")
MAX_MEGABYTES = 50
_MEANING = re.compile(r"(\w+)\s*(?:\(([^=]*?)(?:=(.*))?\))?")
_BETWEEN = re.compile(r";(?![^(;]*\)\s*(?:;|$))")
_ANY = ("any", ANY, "dontcare")
_BY_KIND = {kind: ENGLISH["phrases"][kind].split(", ") for kind in KINDS if kind in ENGLISH["phrases"]}


class Example(NamedTuple):
    text: str
    meanings: list[Meaning]
    state: DialogueState


def read_examples(path: Path, domain: Domain) -> list[Example]:
    """From a table with the columns `text` and `meaning`, and perhaps `prompt`."""
    examples, empty, wanted = [], [], dict.fromkeys(("text", "meaning"), "examples")
    for place, cells in read_rows(read_bytes(path, MAX_MEGABYTES), path, wanted, ["prompt"]):
        row = {name: tidy(unguarded(cell)) for name, cell in cells.items()}
        if not row["text"]:
            empty.append(place)  # as where a recogniser heard nothing
            continue
        meanings = [_meaning(each, KINDS, domain, place) for each in _BETWEEN.split(row["meaning"]) if each.strip()]
        state = DialogueState()
        if row.get("prompt"):
            kind, slot, value, *_ = _meaning(row["prompt"], (*ACT_TYPES, *PROMPTS), domain, place)
            state.agent_act = _prompt(kind, slot, value)
        examples.append(Example(row["text"], meanings, state))
    if empty:
        log.warning("%s: the text is empty. Rows like it are skipped: %d in all.", empty[0], len(empty))
    if not examples:
        raise AskwiseError(f"{path}: there are no examples. Add rows below the header.")
    return examples


def _prompt(type: str, role: str | None = None, value: str | None = None) -> AgentAct:
    """As much of a prompt as an understander learns from: its type, and the role that it is about."""
    if type == "confirm_question":
        return Check("confirm_question", role, OPEN if value is None else exactly(value))
    return Question(cast(Any, type), role) if role and not value else Remark(cast(Any, type))


def _meaning(text: str, kinds: tuple[str, ...], domain: Domain, place: str) -> Meaning:
    if not (found := _MEANING.fullmatch(text.strip())):
        raise AskwiseError(f'{place}: cannot read "{text[:60]}". Write it as in: inform(food=thai); request(phone)')
    kind, name, value = found[1].lower(), (found[2] or "").strip(), found[3] and found[3].strip()
    slots = {column_key(slot): slot for slot in (*domain.roles, *domain.answerable, domain.booking_slot)}
    if kind not in kinds:
        raise AskwiseError(f'{place}: there is no kind "{kind}". {suggest(kind, kinds)}')
    if name and column_key(name) not in slots:
        raise AskwiseError(f'{place}: there is no slot "{name}". {suggest(name, slots.values())}')
    slot = slots.get(column_key(name))
    if kinds is KINDS and (kind in WITH_VALUE) != bool(value):
        raise AskwiseError(
            f"{place}: {kind} takes {'a' if kind in WITH_VALUE else 'no'} value. Correct {text.strip()}."
        )
    concept = domain.concept_of.get(slot or "", "")
    if value and fold(value) in _ANY and not (concept and domain.spelling(concept, value) not in (None, ANY)):
        return Meaning(kind, slot, ANY)
    if value and concept and domain.spelling(concept, value) is None:
        raise AskwiseError(
            f'{place}: {slot} has no value "{value}". {suggest(value, domain.concepts.get(concept, [])[:5000])}'
        )
    return Meaning(kind, slot, domain.spelling(concept, value) if value and concept else value)


def made_examples(domain: Domain, spotter: Spotter, count: int, rng: Random) -> Iterator[Example]:
    """Turns of one to three sentences, in every situation, with stray words so that the network learns to skip some."""
    speaker, roles = Speaker(domain), [role for role in domain.roles if role not in domain.open_types]
    spotted = map(spotter.spot, [*common_words(2000), *sorted(FILLERS)])
    stray = [
        each.words[0]
        for each in spotted
        if each.words and not (each.phrases or each.mentions) and all(cue.small for cue in each.cues)
    ]
    for _ in range(count):
        role = rng.choice(roles)
        prompts = (
            _prompt("request", role),
            _prompt("confirm_question", role, ""),
            _prompt(rng.choice(("offer", "read_back", "ask_more"))),
            None,
        )
        state = DialogueState(agent_act=rng.choices(prompts, (4, 2, 1, 2))[0])
        asked = role if state.agent_act in prompts[:2] else None
        others = rng.sample([other for other in roles if other != asked], min(2, len(roles) - 1))
        sentences, meanings = [], []
        for each in [asked if asked and rng.random() < 0.7 else role, *others][: rng.choices((1, 2, 3), (5, 3, 2))[0]]:
            text, meant = _sentence(domain, speaker, spotter, each, asked, rng)
            for slot in [one.slot for one in meant if one.slot in spotter.cues.names and rng.random() < 0.5]:
                text = text.replace(f" {label(domain, slot)}", f" {rng.choice(spotter.cues.names[slot])}", 1)
            said = text.split()
            if not meant or rng.random() < 0.3:
                extra = rng.choices(stray, k=rng.randint(1, 3 if meant else 7))
                said = [*extra, *said] if rng.random() < 0.5 else [*text.rstrip(".?").split(), *extra, "."]
            sentences.append(" ".join(said) + "." * (not text.endswith((".", "?"))))
            meanings += meant
        text = " ".join(sentences)
        yield Example(text if rng.random() < 0.5 else text.rstrip(".?"), list(dict.fromkeys(meanings)), state)


def _sentence(
    domain: Domain, speaker: Speaker, spotter: Spotter, role: str, asked: str | None, rng: Random
) -> tuple[str, list[Meaning]]:
    values, name = domain.concepts[domain.concept_of[role]], label(domain, role)
    value, draw = rng.choice(values), rng.random()
    if draw < 0.45:
        if role in domain.flags and rng.random() < 0.5:
            with_it = rng.choice(
                ("with", "I need", "it should have") if value == domain.flags[role][True] else ("without", "no")
            )
            return f"{with_it} {name}", [Meaning("inform", role, value)]
        said = str(rng.randint(1, 99)) if value.isdecimal() and rng.random() < 0.1 else value  # perhaps not a value
        form = rng.choice([said, *spotter.lexicon.forms.get((domain.concept_of[role], said), ())])
        text = speaker.say(Act("inform", {role: form}), asked, rng)
        return text, [Meaning("inform", role, said), *[Meaning("another")] * text.startswith("How about")]
    if draw < 0.55:
        phrase = rng.choice(ENGLISH["phrases"]["any"].split(", "))
        text = rng.choice(
            (phrase, f"{phrase} {name}", f"{name} {phrase}", speaker.say(Act("inform", {role: ANY}), asked, rng))
        )
        return text, [Meaning("inform", role if name in text else None, ANY)]
    if draw < 0.68:
        slot = rng.choice([*domain.answerable, domain.booking_slot])
        text = speaker.say(Act("request", {}, (slot,)), None, rng)
        return rng.choice((text, text, name if slot == role else text)), [Meaning("request", slot)]
    if draw < 0.73 and not value.isdecimal():
        wordings = (
            ("not {}", "refuse"),
            ("I don't want {}", "refuse"),
            ("is it {}?", "check"),
            ("does it have {}?", "check"),
        )
        wording, kind = rng.choice(wordings)
        return wording.replace("{}", value), [Meaning(kind, role, value)]
    if draw < 0.75 and domain.row_names:
        slot = rng.choice(list(domain.row_names))
        row = rng.choice(domain.row_names[slot])
        return f"{rng.choice(('I want', 'tell me about', ''))} {row}", [Meaning("inform", slot, row)]
    if draw < 0.95:
        kind = rng.choice([*_BY_KIND, "yes", "no", "yes", "no"])
        return rng.choice(_BY_KIND[kind]), [Meaning(kind)]
    return "", []
