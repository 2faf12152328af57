"""The kinds of meaning, and the way between a list of meanings and the papers' act."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import cast

from askwise.dialogue.acts import ANOTHER, RESTART, Act, Meaning
from askwise.domain.symbols import ANY
from askwise.domain.wishes import ANYTHING, COMPARE, Alternative, Bound, Wish, covering

WITH_VALUE = ("inform", "maybe", "refuse", "check", "choose", "about", "reference", "faq", "note")
KINDS = (
    *WITH_VALUE,
    *("request", "help", "revise", "order", "wrong", "status", "question", "same", "during", "zone", "unsure"),
    *("yes", "no", "ok", "consent", "skip", "another", "cancel", "move", "new", "wait"),
    *("thanks", "bye", "hello", "restart", "repeat", "human", "robot", "silence", "unused", "early"),
)
MAX_RUNNERS = 50
_ANSWER_TYPES = {"no": "deny", "consent": "confirm_answer", "choose": "confirm_answer", "yes": "confirm_answer"}
_MEANINGS_OF_TYPE = {
    type: tuple(map(Meaning, kinds))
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
_ASKING, _WISHING = {"check", "help", "status"}, {"revise", "order", "move", "new", "reference", "same", "during"}
_CONFIDENCE = attrgetter("confidence")


def kinds_of(act: Act) -> dict[str, Meaning]:
    """The likeliest meaning of each kind, beside the act's values and questions."""
    return {each.kind: each for each in reversed(act.others or _MEANINGS_OF_TYPE.get(act.type, ()))}


def likely(act: Act, *kinds: str) -> list[Meaning]:
    """The likeliest meanings of these kinds, and others that are likelier than not. The rest are rival readings."""
    given = [each for each in act.others if each.kind in kinds]
    return [
        each
        for each in given
        if each.confidence > 0.5 or all(each.confidence >= one.confidence for one in given if one.kind == each.kind)
    ]


def meanings_of(act: Act) -> list[Meaning]:
    """All that an act says. An act without `others` means what its type says."""
    meanings, paired = [], paired_slots(act.alternatives) if act.alternatives else ()
    for slot, value in act.inform.items():
        confidence = act.confidence.get(slot, 1) if act.confidence else 1
        if slot in paired:
            for number, wishes in enumerate(map(dict, act.alternatives), 1):
                if slot in wishes:
                    meanings += _informs(slot, wishes[slot], confidence, number)
        elif act.wishes and slot in act.wishes:
            meanings += _informs(slot, act.wish(slot), confidence)
        else:
            meanings.append(Meaning("inform", slot, value, confidence))
        if act.runners:
            meanings += [Meaning("maybe", slot, *runner) for runner in act.runners.get(slot, ())]
    for slot in act.request:
        meanings.append(Meaning("request", slot))
    for slot, value in act.refuse:
        meanings.append(Meaning("refuse", slot, value))
    for slot in act.doubted:
        meanings.append(Meaning("unsure", slot))
    return meanings + _other_meanings(act)


def _informs(slot: str, wish: Wish, confidence: float, alternative: int = 0) -> list[Meaning]:
    parts = wish.bounds or [("or", each) for each in wish.among] or [("=", wish.value or ANY)]
    return [Meaning("inform", slot, value, confidence, relation, alternative) for relation, value in parts]


def _other_meanings(act: Act) -> list[Meaning]:
    """A yes or a no is in the type, so it is no surer than the type is."""
    others = act.others or _MEANINGS_OF_TYPE.get(act.type, ())
    if act.type not in ("confirm_answer", "deny"):
        return [*others]
    if not any(each.kind in _ANSWER_TYPES or each.kind == "ok" for each in others):
        others = (_MEANINGS_OF_TYPE[act.type][0], *others)
    most = act.type_confidence
    return [
        each._replace(confidence=most) if each.confidence > most and each.kind in _ANSWER_TYPES else each
        for each in others
    ]


def to_act(meanings: Iterable[Meaning], asked: str | None = None) -> Act:
    """A value without a slot is for the role that was `asked`. Several for one slot are an n-best list."""
    act = Act("not_sure")
    values: dict[str, list[Meaning]] = {}
    guesses: list[Meaning] = []
    others: list[Meaning] = []
    unsure: list[str | None] = []
    paired: list[Meaning] = []
    for each in meanings:
        kind, slot = each.kind, each.slot or asked
        if kind == "inform":
            if slot and each.value and each.alternative:
                paired.append(each._replace(slot=slot))
            elif slot and each.value:
                values.setdefault(slot, []).append(each)
            elif each.value == ANY:  # "I don't mind", where no role was asked
                others.append(Meaning("skip", confidence=each.confidence))
        elif kind == "request":
            if each.slot and each.slot not in act.request:
                act.request += (each.slot,)
        elif kind == "refuse":
            if slot and each.value:
                act.refuse += ((slot, each.value),)
        elif kind == "maybe":
            guesses.append(each)
        elif kind == "unsure":
            unsure.append(slot)
        else:
            others.append(each)
    for slot, given in values.items():
        if len(given) > 1 or guesses:
            runners = [each for each in guesses if (each.slot or asked) == slot and each.value]
            given = _likeliest_first(given) + _likeliest_first(runners)
        _add_wish(act, slot, given)
    if paired:
        act = _with_paired(act, paired)
    if unsure:
        act.doubted = tuple(slot for slot in act.inform | dict(act.refuse) if slot in unsure)
    if others:
        act.others = tuple(_likeliest_first(others))
    act.type, act.type_confidence = _type(act)
    return act


def paired_slots(alternatives: Iterable[Alternative]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(slot for each in alternatives for slot, _ in each))


def alternatives_for(act: Act, roles: Mapping[str, str | None]) -> tuple[Alternative, ...]:
    """The act's alternatives with each slot's wish given to its role. There are none if that leaves no choice."""
    moved = [tuple((role, wish) for slot, wish in each if (role := roles.get(slot))) for each in act.alternatives]
    return tuple(dict.fromkeys(moved)) if all(moved) and len(set(moved)) > 1 else ()


def with_alternatives(act: Act, alternatives: tuple[Alternative, ...]) -> Act:
    """Each of their slots gets a wish that covers them all. One alternative alone is no more than its wishes."""
    inform, wishes = dict(act.inform), dict(act.wishes or {})
    for slot in paired_slots(alternatives):
        wishes[slot] = covering([dict(each).get(slot, ANYTHING) for each in alternatives])
        inform[slot] = wishes[slot].lead or ANY
    return replace(act, inform=inform, wishes=wishes, alternatives=alternatives if len(alternatives) > 1 else ())


def without_alternatives(act: Act) -> Act:
    """The rest of the act, with nothing of what it says for their slots."""
    slots = paired_slots(act.alternatives)
    return replace(
        act,
        inform={slot: value for slot, value in act.inform.items() if slot not in slots},
        confidence={slot: each for slot, each in (act.confidence or {}).items() if slot not in slots},
        doubted=tuple(slot for slot in act.doubted if slot not in slots or slot in dict(act.refuse)),
        alternatives=(),
    )


def _with_paired(act: Act, paired: list[Meaning]) -> Act:
    """A value without a number holds for each alternative that has none of its own for that slot."""
    slots = dict.fromkeys(each.slot or "" for each in paired)
    alternatives, confidence = [], dict(act.confidence or {})
    for number in sorted({each.alternative for each in paired}):
        own = to_act(each._replace(alternative=0) for each in paired if each.alternative == number)
        wishes = {slot: part.wish(slot) for slot in slots for part in (act, own) if slot in part.inform}
        alternatives.append(tuple(wishes.items()))
        confidence |= {slot: min(each, confidence.get(slot, 1)) for slot, each in (own.confidence or {}).items()}
    return with_alternatives(replace(act, confidence=confidence or None), tuple(dict.fromkeys(alternatives)))


def _likeliest_first(meanings: list[Meaning]) -> list[Meaning]:
    return sorted(meanings, key=_CONFIDENCE, reverse=True)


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
    elif len(given) > 1:
        runners = tuple((each.value or ANY, each.confidence) for each in given[1:MAX_RUNNERS])
        act.runners = (act.runners or {}) | {slot: runners}


def _type(act: Act) -> tuple[str, float]:
    """The one type that stands for the turn, and the confidence in it if it is a yes or a no."""
    has_content = act.inform or act.request or act.refuse
    if not act.others:
        return "request" if act.request else "inform" if has_content else "not_sure", 1
    kinds = {each.kind: each.confidence for each in reversed(act.others)}
    if RESTART in kinds:
        return RESTART, 1
    if answers := [kind for kind in _ANSWER_TYPES if kind in kinds]:
        likeliest = max(answers, key=kinds.__getitem__)
        return _ANSWER_TYPES[likeliest], kinds[likeliest]
    if "bye" in kinds and not has_content:
        return "closing", 1
    if ANOTHER in kinds and not has_content:
        return ANOTHER, 1
    if "ok" in kinds and "thanks" not in kinds:
        return "confirm_answer", kinds["ok"]
    if act.request or not _ASKING.isdisjoint(kinds):
        return "request", 1
    if has_content or not _WISHING.isdisjoint(kinds):
        return "inform", 1
    return "thanks" if "thanks" in kinds else "greeting" if "hello" in kinds else "not_sure", 1
