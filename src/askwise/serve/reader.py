"""A stored chat in plain words, for the operator to read."""

from askwise.dialogue.acts import Act
from askwise.domain.domain import Domain
from askwise.english.words import label
from askwise.serve.summarising import wish_in_words

_TYPES = {
    "confirm_answer": "yes",
    "deny": "no",
    "thanks": "thanks",
    "closing": "goodbye",
    "greeting": "hello",
    "restart": "start again",
    "another": "something else",
}
_KINDS = {
    "choose": "a choice from the list",
    "check": "a question about a value",
    "help": "a question about what there is",
    "status": "a question about their booking",
    "revise": "a change to what is on offer",
    "order": "an order of preference",
    "wrong": "that something is wrong",
    "skip": "no preference",
    "cancel": "cancel",
    "move": "move the booking",
    "new": "another booking",
    "reference": "a reference",
    "same": "the same as before",
    "during": "during the earlier booking",
    "zone": "a time zone",
    "faq": "a question of the FAQ",
    "question": "a question that nothing answers",
    "robot": "whether this is a machine",
    "note": "a note",
    "wait": "wait",
    "repeat": "say that again",
    "human": "a person, please",
    "silence": "silence",
}


def understood(domain: Domain, act: Act) -> str:
    """What the agent made of a turn. Empty if it made nothing of it."""
    parts = [_TYPES.get(act.type, ""), *(_KINDS.get(each.kind, "") for each in act.others)]
    parts += [wish_in_words(domain, slot, act.wish(slot)) for slot in act.inform]
    parts += [f"{label(domain, slot)}: not {value}" for slot, value in act.refuse]
    parts += [f"a question about the {label(domain, slot)}" for slot in act.request]
    return "; ".join(dict.fromkeys(filter(None, parts)))
