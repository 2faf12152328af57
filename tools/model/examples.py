"""Training examples: people's turns from the train split of Schema-Guided Dialogue, and model-written ones.

The files in `turns/` are model-written and model-labelled. A line is a text in which a value is marked as
{sort:stance>side}, or else `prompt | intents | text`.
"""

import json
import re
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from sgd_data import HELD_OUT, Service, asks_yes_or_no, exchanges, read_split, same

from askwise import DialogueState, load_domain
from askwise.english.understanding.model.sentence import (
    ASKING,
    MARKS,
    NUMBER,
    ONE,
    PROMPTS,
    Sentence,
    feature_cues,
    sentence_of,
)
from askwise.english.understanding.model.slots import Slots
from askwise.english.understanding.roles import bind_roles, side_of
from askwise.english.understanding.spotting import Spotter
from askwise.english.words import ENGLISH, is_rare, words

DIALOGUES = 220  # of each service, at most
TURNS = Path(__file__).with_name("turns")
QUESTIONS = TURNS / "questions.txt"
_MARK = re.compile(r"\{(\w+):(\w+)(?:>(\w+))?(?:\|([^}]*))?}")
_LISTED = {
    "yes": ["check | yes | {}", "value | yes | {}"],
    "no": ["check | no | {}", "consent | no | {}", "offer | no | {}"],
    "bye": ["* | bye | {}"],
    "another": ["offer | another | {}", "offer | another | {}?"],
    "any": ["value | any | {}", "value | any | {} really", "* | any | {} about the price", "* | any | the area, {}"],
    "wait": ["* | wait | {}"],
    "human": ["* | human | {}"],
    **dict.fromkeys(("hello", "browse", "restart", "repeat", "help", "seek"), ("* | - | {}",)),
}
# People who type often just list what they want, which SGD's users never do.
TERSE_LINES, _OPENINGS = (
    1500,
    ("", "", "", "", "I want ", "I need ", "looking for ", "ok ", "um, ", "how about ", "is there "),
)
_TERSE_PARTS = (
    *("{name}", "{name}", "{name} {name}", "a {name}", "an {name}", "a {name} {name}", "size {name}", "cheapest"),
    *("in {name}", "in the {name}", "at {name}", "in the {name} of town", "in the {name} part of town"),
    *("{name} food", "a {name} restaurant", "a place that serves {name}", "a {name} priced one", "with {feature}"),
    *("a {number} star {name}", "{number} stars", "{number} bedrooms", "{number} tickets", "{number} people"),
    *("for {number}", "{number} for {name}", "under {money}", "over {money}", "at least {number}"),
    *("{date}", "on {date}", "in {date}", "later than {date}", "{time}", "at {time}", "after {time}", "at {number}"),
    *("before {number}", "{date>start} - {date>end}", "{date>start} to {date>end}", "{date>start} until {date>end}"),
    *("from {name>start}", "to {name>end}", "{name>start} to {name>end}"),
)
_ARTICLES = ["a"], ["an"], ["my"]
_NOT_AT_ALL = dict.fromkeys(("yes", "no", "consent", "bye", "another", "wait", "human"), False)


@dataclass
class Example:
    sentence: Sentence
    stances: dict = field(default_factory=dict)  # by token
    sides: dict = field(default_factory=dict)
    intents: dict = field(default_factory=dict)  # those that are known
    likenesses: np.ndarray | None = None
    slots: np.ndarray | None = None
    requests: list = field(default_factory=list)


def staged_turns(data, held_out):
    """Each turn with its service, and the state of a chat that has made the system's move."""
    for name, (schema, dialogues) in read_split(data, "train").items():
        if (name in HELD_OUT) == held_out:
            service = Service(schema, dialogues)
            for dialogue in dialogues[:DIALOGUES]:
                known = {}
                for exchange in exchanges(dialogue):
                    if words(exchange.text):
                        yield service, exchange, service.stage(exchange, known)[0].state
                    known |= {slot: value for slot, value in exchange.goal.items() if value != "dontcare"}


def from_people(data, vectors, held_out=False):
    parts = {}
    for service, exchange, state in staged_turns(data, held_out):
        domain = service.agent.domain
        if service not in parts:
            parts[service] = Spotter(domain), Slots(domain, vectors)
        spotter, slots = parts[service]
        spotted = spotter.spot(exchange.text, state.now)
        bound = bind_roles(domain, state, spotted)
        example = Example(
            sentence := sentence_of(domain, state, spotted, bound, vectors), intents=_intents(exchange, sentence)
        )
        asked = exchange.acts.get("REQUEST", {})
        example.likenesses, example.slots = slots.likenesses(spotted, sentence).astype(np.float16), slots.vectors
        example.requests = [slot in asked for slot in slots.names]
        _label_values(example, domain, exchange, spotted, {each.mention.start for each in bound})
        yield example


def _intents(exchange, sentence):
    acts, is_question = exchange.acts.keys(), asks_yes_or_no(exchange.system)
    no_more = "REQ_MORE" in exchange.system and "NEGATE" in acts
    yes, no = bool(acts & {"AFFIRM", "AFFIRM_INTENT"}), bool(acts & {"NEGATE", "NEGATE_INTENT"})
    intents = {"bye": "GOODBYE" in acts or no_more, "wait": False, "human": False}
    intents["any"] = "dontcare" in exchange.acts.get("INFORM", {}).values()
    # SGD gives these only where the outline had them, while people say them at other times too.
    intents |= {"yes": yes, "no": no} if is_question else {"no": True} if no_more else {}
    intents |= (
        {"yes": False} if not is_question and not {"yes", "yeah", "yep", "yup", "sure"} & {*sentence.tokens} else {}
    )
    intents |= (
        {"no": False}
        if not is_question and not no_more and not {"no", "not", "nope", "nah", "dont"} & {*sentence.tokens}
        else {}
    )
    intents |= {} if "INFORM" in acts and "REQUEST_ALTS" in acts else {"another": "REQUEST_ALTS" in acts}
    intents |= (
        {"ok": True}
        if "SELECT" in acts
        else {}
        if acts & {"THANK_YOU", "GOODBYE", "AFFIRM", "AFFIRM_INTENT", "INFORM"}
        else {"ok": False}
    )
    if "CONFIRM" in exchange.system or not yes:
        intents["consent"] = yes and sentence.prompt == "consent"
    return intents


def _label_values(example, domain, exchange, spotted, bound):
    """A value that only repeats what stands gets no label, since taking it would do no harm."""
    given, asked, starts = exchange.acts.get("INFORM", {}), exchange.acts.get("REQUEST", {}), example.sentence.starts
    standing = [*exchange.goal.items(), *exchange.offered.items()]
    for mention in (each for each in (*spotted.mentions, *spotted.others) if each.start in starts):
        if not (mention.number or mention.start in bound):
            continue
        readings = {reading.concept: (*reading.values, reading.other) for reading in mention.readings}

        def has(slot, value, readings=readings):
            return any(same(each, value) for each in readings.get(domain.concept_of.get(slot, slot), ()))

        token, own = (
            starts.index(mention.start),
            [slot for slot in asked if domain.concept_of.get(slot, slot) in readings],
        )
        if roles := [slot for slot, value in given.items() if has(slot, value)]:
            example.stances[token] = "wish"
            if (
                len(roles) == 1
                and sum(domain.concept_of[role] in readings for role in domain.roles) > 1
                and not mention.number
            ):
                example.sides[token] = side_of(roles[0])
        elif own:
            example.stances[token] = "ask"
        elif not any(has(*each) for each in standing) and not any(
            domain.concept_of.get(s, s) in readings for s in given
        ):
            example.stances[token] = "none"
    for role, cue in feature_cues(domain, spotted.cues):
        stance = {"True": "wish", "False": "refuse"}.get(given.get(role)) or ("ask" if role in asked else None)
        if stance and cue.start in starts:
            example.stances[starts.index(cue.start)] = stance


def written(rng):
    """Each line once, under a prompt that is drawn from those which it suits."""
    for line in _lines():
        yield line, _answer(line, rng) if " | " in line else _with_values(line, rng)
    for _ in range(TERSE_LINES):
        parts = rng.sample(_TERSE_PARTS, rng.choice((1, 2, 2, 3, 3, 4)))
        line = rng.choice(_OPENINGS) + "".join(part + rng.choice((" ", " ", ", ")) for part in parts).rstrip(", ")
        yield (
            "",
            _with_values(re.sub(r"\{(\w+)(>\w+)?}", r"{\1:wish\2}", line + rng.choice(("", "", ".", " please"))), rng),
        )


@cache
def _lines():
    files = (path for path in sorted(TURNS.glob("*.txt")) if path != QUESTIONS)
    lines = [line for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    for kind, labels in _LISTED.items():  # the set phrases that the rules know
        listed = (
            each.strip() for name in (kind, f"{kind} alone") for each in ENGLISH["phrases"].get(name, "").split(",")
        )
        lines += [form.format(each) for each in filter(None, listed) for form in labels]
    return lines


def questions(vectors, rng):
    """Under each `# columns` of the file, a line is `columns asked for | text`."""
    for block in QUESTIONS.read_text(encoding="utf-8").split("# ")[1:]:
        header, *lines = block.strip().splitlines()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "t.json").write_text(json.dumps([dict.fromkeys(["zq", *header.split()], "zq")]))
            Path(folder, "domain.yaml").write_text(
                json.dumps({"format": 2, "table": "t.json", "ask": ["zq"], "tell": header.split()})
            )
            domain = load_domain(folder)
        spotter, slots, state = Spotter(domain), Slots(domain, vectors), DialogueState()
        for line in lines:
            asked, text = line.split(" | ", 1)
            sentence = sentence_of(domain, state, spotted := spotter.spot(text), [], vectors)
            example = Example(
                sentence._replace(prompt=rng.choice(["offer", "more", "consent", "value", "open"])), slots=slots.vectors
            )
            example.likenesses, example.requests = (
                slots.likenesses(spotted, sentence),
                [slot in asked.split() for slot in slots.names],
            )
            example.intents = {"human": False, "wait": False} | ({"any": False} if asked != "-" else {})
            yield header, example


@cache
def _plain(text):
    return [
        ONE if word == "1" else NUMBER if word[0].isdecimal() and word[-1].isdecimal() else word for word in words(text)
    ]


def _example(tokens, prompt, asked=(), **labels):
    answers = tuple(at in asked for at in range(len(tokens)))
    return Example(Sentence(tuple(tokens), answers, prompt, tuple(range(len(tokens)))), **labels)


def _answer(line, rng):
    prompt, labels, text = (part.strip() for part in line.split(" | ", 2))
    intents = {name: name in labels.split() for name in (*_NOT_AT_ALL, "ok", "thanks")}
    intents |= {} if not labels.strip("- ") else {"any": "any" in labels.split()}
    if intents["yes"] or intents["thanks"]:
        del intents["ok"]
    tokens = [token for part in re.split(r"(<\w+>)", text) for token in ([part] if part in MARKS else _plain(part))]
    return _example(tokens or ["."], rng.choice({"*": PROMPTS, "value": ASKING}.get(prompt, [prompt])), intents=intents)


def _with_values(line, rng):
    tokens, stances, sides, at = [], {}, {}, 0
    for found in _MARK.finditer(line):
        sort, stance, side, word = found.groups()
        tokens += _plain(line[at : found.start()])
        stances[len(tokens)], at = stance, found.end()
        sides |= {len(tokens): side} if side else {}
        if sort == "name":
            is_common = (
                " " not in word and not is_rare(word.lower())
                if word
                else tokens[-1:] not in _ARTICLES and rng.random() < 0.2
            )
            sort = "word" if is_common else sort
        is_one = word.lower() == "one" if word else rng.random() < 0.15
        tokens += [NUMBER, "dollar"] if sort == "money" else [ONE] if sort == "number" and is_one else [f"<{sort}>"]
    tokens += _plain(line[at:])
    is_indifferent, stances = "any" in stances.values(), {at: each for at, each in stances.items() if each != "any"}
    prompts = ["offer", "consent", "more"] if "ask" in stances.values() else ["open", "value", *PROMPTS[:5], "more"]
    prompt = rng.choice([*prompts, "start", "end"] if sides or rng.random() < 0.3 else prompts)
    if not sides and prompt not in ("start", "end") and {"from", "to", "for", "until"}.isdisjoint(tokens):
        sides = {at: "neither" for at in stances if rng.random() < 0.3}
    asked = [at for at in stances if rng.random() < 0.7] if prompt in (*ASKING, "check") else ()
    is_plain = (
        not {"yes", "yeah", "ok", "okay", "sure", "no", "not", "nah", "nope"} & {*tokens}
        and "none" not in stances.values()
    )
    intents = {"bye": False, "human": False, "wait": False} if "none" not in stances.values() else {}
    intents |= {"yes": False, "consent": False, "another": False} if is_plain and len(tokens) < 5 else {}
    intents |= {"no": True} if tokens[0] == "no" and "wish" in stances.values() and tokens[1] in ",." else {}
    intents |= {"yes": True} if tokens[0] == "yes" else {}
    intents |= {"any": True} if is_indifferent else {}
    return _example(tokens, prompt, asked, stances=stances, sides=sides, intents=intents)
