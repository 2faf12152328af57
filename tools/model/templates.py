"""Turns that fit any business, filled with the values of one: the model-written lines of `turns/`, and terse ones.

A line of `turns/` is a text in which a value is marked as {sort:stance>side}, or else `prompt | intents | text`.
Under each `# columns` of questions.txt, a line is `columns asked for | text`.
"""

import re
from pathlib import Path

from settings import MONTHS, WEEKDAYS
from written import Business, Span, Turn, read_turn

from askwise.english.answers import ANSWERS
from askwise.english.words import ENGLISH
from examples import all_but

TURNS = Path(__file__).with_name("turns")
_MARK = re.compile(r"\{(\w+):(\w+)(?:>(\w+))?(?:\|([^}]*))?}|<(\w+)>")
_SIGNS = {"wish": "", "refuse": "!", "ask": "?"}
_PROMPTS = {"value": "ask", "offer": "list", "consent": "read_back", "start": "ask", "end": "ask"}
ANY_PROMPT = "open", "ask", "ask", "check", "list", "read_back", "more", "booked"
_ANSWERS = frozenset(("yes", "no", "consent", "bye", "another", "wait", "human"))
_KINDS = {"number": ("count", "number"), "one": ("count", "number"), "feature": ("flag",)}
_NUMBERS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
# The set phrases of the word lists, each with the prompts at which it means its label.
_LISTED = {
    "yes": {"check": "yes", "read_back": "yes consent"},
    "no": {"check": "no", "read_back": "no", "list": "no", "cancel": "no"},
    "another": {"list": "another", "ask": "another", "read_back": "another"},
    "browse": {"open": "help", "ask": "help"},
    **{kind: dict.fromkeys(("ask", "list", "read_back"), kind) for kind in ("restart", "repeat", "wait", "skip")},
    **{kind: dict.fromkeys(("ask", "booked"), kind) for kind in ("bye", "hello", "thanks", "human", "cancel")},
}
PICKS = 700
_POSITIONS = {
    "1": (
        "the first one",
        "the first",
        "first one",
        "first",
        "number one",
        "option 1",
        "the 1st one",
        "the top one",
        "#1",
    ),
    "2": ("the second one", "the second", "second one", "second", "number two", "option 2", "the middle one", "#2"),
    "3": ("the third one", "the third", "third one", "third", "number three", "option 3", "the 3rd one", "#3"),
    "last": ("the last one", "the last", "last one", "the final one", "the latter"),
}
_PICKS = "{}", "{}", "{}.", "{} please", "I'll take {}", "{} sounds good", "let's go with {}", "book {}", "ok, {} then"
_WISHES = (
    *("{value}", "{value}", "{value}", "{label} {value}", "{value} {label}", "the {label} is {value}"),
    *("the {label} should be {value}", "{value} for the {label}", "for the {label}, {value}", "my {label} is {value}"),
    *("I want {value} for the {label}", "looking for {label} {value}", "set the {label} to {value}"),
    *("make the {label} {value}", "{label}: {value}", "{value} as the {label}", "could the {label} be {value}"),
)
_LEADS = {"date": ("", "on ", "for "), "time": ("", "at ", "around "), "count": ("for ",), "list": ("", "a ", "in ")}
_BOUNDS = {
    "moment": {"after": ">", "before": "<", "by": "<=", "not before": ">=", "later than": ">", "no later than": "<="},
    "amount": {"under": "<", "over": ">", "at least": ">=", "at most": "<=", "up to": "<=", "less than": "<"},
}
_OPENINGS = "", "", "", "", "", "I want ", "I need ", "looking for ", "ok ", "um, ", "how about ", "I would like "
_ANSWERING = "it is ", "it's ", "make it ", "let's say ", "that would be ", "maybe ", "I'd say ", "we'd like "
_ABOUT_SLOTS = {
    "any:": (
        "any {} is fine",
        "I don't mind about the {}",
        "the {} does not matter",
        "any {}",
        "no preference for the {}",
        "any {} will do",
        "whichever {} you have",
        "I'm not fussy about the {}",
        "it doesn't matter which {}",
    ),
    "?": (
        "what is the {}?",
        "and the {}?",
        "which {} is it?",
        "can you tell me the {}?",
        "I would like to know the {}",
    ),
    "options:": ("what are the options for the {}?", "which {}s are there?", "what {}s do you have?"),
    "wrong:": ("the {} is wrong", "change the {}", "a different {}", "wrong {}", "I want another {}"),
}


def value_of(kind, rng):
    if isinstance(kind, list):
        return rng.choice((str, str, str.lower))(rng.choice(kind))
    day, hour = rng.randint(1, 28), rng.randint(1, 11)
    ordinal = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
    month, weekday = rng.choice(MONTHS), rng.choice(WEEKDAYS)
    forms = {
        "date": (weekday, weekday, "tomorrow", "today", f"the {ordinal}", f"{month} {day}", f"next {weekday}", month),
        "month": (month,),
        "day": (str(day), str(day), f"the {ordinal}", f"day {day}"),
        "time": (f"{hour} pm", f"{hour}:30", f"{hour}:15 pm", f"{hour + 12}:00", f"{hour}am", "noon", "the evening"),
        "money": (f"${5 * day}", f"{10 * day} dollars", f"£{day}", f"${day}.50"),
    }
    return rng.choice(forms.get(kind) or (str(rng.randint(1, 6)), rng.choice(_NUMBERS[:6])))


def _roles_of(business, sort):
    if sort in ("name", "word"):
        return [role for role, kind in business.roles.items() if isinstance(kind, list)]
    return [role for role, kind in business.roles.items() if kind in _KINDS.get(sort, (sort,))]


def _prompted(business, prompt, rng, asked=None):
    prompt = rng.choice(ANY_PROMPT) if prompt == "*" else _PROMPTS.get(prompt, prompt)
    return prompt, (asked or rng.choice([*business.roles])) if prompt in ("ask", "check") else None


def from_lines(businesses, rng):
    """Yields each line once, with a business that has roles for it."""
    for path in sorted(TURNS.glob("[as]*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            drawn = ((business, _filled(business, line, rng)) for business in rng.sample(businesses, 30))
            if found := next((each for each in drawn if each[1]), None):
                yield found


def _filled(business, line, rng):
    prompt, labels, text = (part.strip() for part in line.split(" | ", 2)) if " | " in line else ("", "", line)
    spans, chosen, at = [], {}, 0
    for found in _MARK.finditer(text):
        sort, stance, side, word = found[1] or found[5], found[2], found[3], found[4]
        roles = _roles_of(business, sort)
        if side in ("start", "end"):
            roles = [role for role in roles if sum(business.roles[role] == business.roles[each] for each in roles) == 2]
            roles = roles[side == "end" :][:1] if len(roles) == 2 else []
        elif sort != "name" and len(roles) > 1 and sort != "feature":
            roles = []
        if not roles or stance == "any" or (word and stance == "none" and sort == "name"):
            return None
        role = chosen.setdefault((sort, side), rng.choice(roles)) if sort != "name" or side else rng.choice(roles)
        value = role.replace("_", " ") if sort == "feature" else value_of(business.roles[role], rng)
        value = word if word and sort in ("date", "time", "number") else value
        spans += [
            Span(text[at : found.start()]),
            Span(value, role, _SIGNS[stance]) if stance in _SIGNS else Span(value),
        ]
        at = found.end()
    spans = tuple(each for each in (*spans, Span(text[at:])) if each.words)
    if prompt:
        prompt, asked = _prompted(business, prompt, rng)
        given = [label for label in labels.split() if label in (*_ANSWERS, "ok", "thanks")]
        given += [f"any:{asked}"] if "any" in labels.split() and line.startswith("value") else []
        return Turn(prompt, asked, tuple(given), spans, _ANSWERS - {"another"} if "any" in labels else _ANSWERS)
    valued = [each for each in spans if each.slot]
    prompts = ("list", "read_back", "more") if any(each.sign == "?" for each in valued) else ANY_PROMPT[:6]
    asked = valued[0].slot if valued and rng.random() < 0.7 else None
    known = {"stances", "human", "bye", "robot", "foreign"} if valued else {"stances"}
    return Turn(*_prompted(business, rng.choice(prompts), rng, asked), (), spans, frozenset(known))


def from_word_lists(businesses, rng):
    for kind, prompts in _LISTED.items():
        entries = ", ".join(ENGLISH["phrases"].get(name, "") for name in (kind, f"{kind} alone")).split(", ")
        for entry in filter(None, entries):
            for prompt, labels in prompts.items():
                business = rng.choice(businesses)
                known = all_but("ok", "no", "thanks", "chat", "help", "wrong", "skip") | {"no"} & {*labels.split()}
                yield business, Turn(*_prompted(business, prompt, rng), tuple(labels.split()), (Span(entry),), known)
    for entry in ENGLISH["phrases"]["any"].split(", ")[:-12] * 2 + ["any"] * 30:
        business = rng.choice(businesses)
        prompt, asked = _prompted(business, "ask", rng)
        yield business, Turn(prompt, asked, (f"any:{asked}",), (Span(entry),), all_but("skip", "no"))
    for _ in range(PICKS):
        position, words = rng.choice([*_POSITIONS.items()])
        text = rng.choice(_PICKS).format(rng.choice(words))
        yield (
            rng.choice(businesses),
            Turn("list", None, (f"pick{position}",), (Span(text),), all_but("ok", "yes", "book")),
        )
    for entry in ANSWERS["phrases"]["ok"].split(", ")[:-4]:
        yield rng.choice(businesses), Turn("read_back", None, ("yes", "consent"), (Span(entry),), all_but("ok"))


def terse(business, rng):
    """People who type often just list what they want, and the simulated user names the role."""
    kinds = {role: kind for role, kind in business.roles.items() if kind not in ("name", "phone", "email", "code")}
    prompt, asked = _prompted(business, rng.choice(("open", "open", "ask", "ask", "ask", "list", "change")), rng)
    roles = rng.sample([*kinds], min(rng.choice((1, 1, 2, 2, 3, 4)), len(kinds)))
    roles = list(dict.fromkeys([asked, *roles[1:]])) if asked in kinds and rng.random() < 0.7 else roles
    labels, parts = [], []
    for role in roles:
        if rng.random() < 0.2:
            label, forms = rng.choice(
                [each for each in _ABOUT_SLOTS.items() if prompt != "open" or each[0] != "wrong:"]
            )
            slot = rng.choice([role, *business.facts]) if label == "?" else role
            labels.append(label + slot)
            parts.append(rng.choice(forms).format(slot.replace("_", " ")))
        else:
            parts.append(terse_wish(role, kinds, role == asked, rng))
    joint = rng.choice((" ", ", ", ", ", ". ", " and "))
    openings = [""] if labels else [*_OPENINGS, *_ANSWERING * (roles == [asked])]
    text = rng.choice(openings) + joint.join(parts) + rng.choice(("", "", ".", " please"))
    turn = read_turn(business, f"{prompt} {asked or ''} | {' '.join(labels)} | {text}")
    return turn._replace(known=all_but("book", "ok", "another") | {"bounds"})


def terse_wish(role, kinds, is_asked, rng):
    kind, label = kinds[role], role.replace("_", " ")
    if kind == "flag":
        forms = (
            "with [{}|{}]",
            "no [{}|{} !]",
            "without [{}|{} !]",
            "[{}|{}]",
            "[{}|{}] should be yes",
            "[{}|{} !] is no",
        )
        return rng.choice(forms).format(label, role)
    is_alone = [*kinds.values()].count(kind) == 1
    is_plain = is_asked or (is_alone and kind not in ("number", "day"))
    value, draw = value_of(kind, rng), rng.random()
    if draw > 0.93 and kind != "number" and is_alone:  # a slip that is put right at once
        joint = rng.choice((", sorry, ", " no wait ", ", I mean ", ", make that ", ", no, ", " uh no ", ", or rather "))
        return f"{'for ' * (kind == 'count')}[{value_of(kind, rng)}|{role} ~]{joint}[{value}|{role}]"
    if draw < 0.2 and kind in ("date", "time", "money", "number"):
        words, sign = rng.choice([*_BOUNDS["moment" if kind in ("date", "time") else "amount"].items()])
        said = f"{words} [{value}|{role} {sign}]"
        if draw < 0.05:
            said = f"between [{value}|{role} >=] and [{value_of(kind, rng)}|{role} <=]"
    elif draw < 0.3 and kind != "count":
        said = rng.choice((f"not [{value}|{role} !]", f"[{value}|{role}] or [{value_of(kind, rng)}|{role}]"))
    else:
        leads = _LEADS.get("list" if isinstance(kind, list) else kind, ("",)) if is_plain else ("",)
        said = f"{rng.choice(('', *leads)) if is_asked else rng.choice(leads)}[{value}|{role}]"
        if is_plain and rng.random() < 0.6:
            return said
        said = f"[{value}|{role}]"
    return rng.choice(_WISHES if is_plain else _WISHES[3:]).format(value=said, label=label)


def questions(rng):
    """Yields a business for each block of questions.txt."""
    for block in (TURNS / "questions.txt").read_text(encoding="utf-8").split("# ")[1:]:
        header, *lines = block.strip().splitlines()
        facts = dict.fromkeys(header.lower().split(), "text")
        business = Business(header, {"sort": ["zqa", "zqb"]}, facts)
        for line in lines:
            asked, text = line.split(" | ", 1)
            labels = tuple(f"?{slot}" for slot in asked.lower().split() if slot in facts)
            known = all_but("yes", "no", "ok", "consent", "thanks", "book", "stances") if labels else {"request:"}
            prompt = rng.choice(("list", "more", "read_back"))
            business.turns.append(Turn(prompt, None, labels, (Span(text),), frozenset(known)))
        yield business
