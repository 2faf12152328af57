"""Groups the meanings of a user's turn by slot, into the act that the step hears."""

from collections.abc import Iterable
from typing import cast

from askwise.dialogue.acts import ANOTHER, RESTART, Act, Meaning
from askwise.domain.symbols import ANY
from askwise.domain.wishes import COMPARE, Bound, Wish

WITH_VALUE = ("inform", "maybe", "refuse", "check", "choose", "about", "reference")
KINDS = (
    *WITH_VALUE,
    *("request", "help", "revise", "order", "wrong", "status", "question", "same", "during", "zone"),
    *("yes", "no", "ok", "consent", "skip", "another", "cancel", "move", "new", "wait"),
    *("thanks", "bye", "hello", "restart", "repeat", "human", "silence", "unused"),
)
MAX_RUNNERS = 50
_TYPES = {"no": "deny", "consent": "confirm_answer", "choose": "confirm_answer", "yes": "confirm_answer"}
_KINDS_OF_TYPE = {
    type: {kind: Meaning(kind) for kind in kinds}
    for type, kinds in {
        "confirm_answer": ("yes", "consent"),
        "deny": ("no",),
        "thanks": ("thanks",),
        "closing": ("bye",),
        "greeting": ("hello",),
        RESTART: (RESTART,),
        ANOTHER: (ANOTHER,),
    }.items()
}


def kinds_of(act: Act) -> dict[str, Meaning]:
    """The likeliest meaning of each kind, beside the act's values and questions. Do not change the result."""
    return {each.kind: each for each in reversed(act.others)} if act.others else _KINDS_OF_TYPE.get(act.type, {})


def to_act(meanings: Iterable[Meaning], asked: str | None = None) -> Act:
    """A value without a slot is for the role that was `asked`. Several for one slot are an n-best list."""
    values: dict[str, list[Meaning]] = {}
    act, others = Act("not_sure"), list[Meaning]()
    for each in sorted(meanings, key=lambda each: (each.kind == "maybe", -each.confidence)):
        kind, slot = each.kind, each.slot or asked
        if slot and each.value and (kind == "inform" or (kind == "maybe" and slot in values)):
            values.setdefault(slot, []).append(each)
        elif kind == "inform" and each.value == ANY:  # "I don't mind", where no role was asked
            others.append(Meaning("skip", confidence=each.confidence))
        elif kind == "request" and each.slot:
            act.request += (each.slot,) * (each.slot not in act.request)
        elif kind == "refuse" and slot and each.value:
            act.refuse += ((slot, each.value),)
        elif kind not in ("inform", "maybe", "request", "refuse"):
            others.append(each)
    for slot, given in values.items():
        _add_wish(act, slot, given)
    act.others = tuple(others)
    act.type, act.type_confidence = _type(act)
    return act


def _add_wish(act: Act, slot: str, given: list[Meaning]) -> None:
    first = given[0]
    act.inform[slot] = first.value or ANY
    if first.confidence < 1:
        act.confidence = (act.confidence or {}) | {slot: first.confidence}
    if first.relation == "or":
        among = tuple(dict.fromkeys(each.value or ANY for each in given if each.relation == "or"))
        if len(among) > 1:
            act.wishes = (act.wishes or {}) | {slot: Wish(ANY, among)}
    elif first.relation in COMPARE:
        opposite = [each for each in given if each.relation in COMPARE and each.relation[0] != first.relation[0]]
        bounds = tuple(cast(Bound, (each.relation, each.value)) for each in (first, *opposite[:1]))
        act.wishes = (act.wishes or {}) | {slot: Wish(ANY, bounds=bounds)}
    elif runners := tuple((each.value or ANY, each.confidence) for each in given[1:MAX_RUNNERS]):
        act.runners = (act.runners or {}) | {slot: runners}


def _type(act: Act) -> tuple[str, float]:
    """The one type that stands for the turn, and the confidence in it if it is a yes or a no."""
    kinds = {each.kind: each.confidence for each in reversed(act.others)}
    has_content = act.inform or act.request or act.refuse
    if RESTART in kinds:
        return RESTART, 1
    if answers := [kind for kind in _TYPES if kind in kinds]:
        likeliest = max(answers, key=kinds.__getitem__)
        return _TYPES[likeliest], kinds[likeliest]
    if "bye" in kinds and not has_content:
        return "closing", 1
    if ANOTHER in kinds and not has_content:
        return ANOTHER, 1
    if "ok" in kinds and "thanks" not in kinds:
        return "confirm_answer", kinds["ok"]
    if has_content or kinds.keys() & {"check", "help", "status", "revise", "order", "move", "new", "reference"}:
        return "request" if act.request or kinds.keys() & {"check", "help", "status"} else "inform", 1
    return "thanks" if "thanks" in kinds else "greeting" if "hello" in kinds else "not_sure", 1
