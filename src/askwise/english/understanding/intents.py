"""Makes meanings of what the model says of a whole turn and of each slot. Harm needs more certainty than help."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import REFERENCE
from askwise.domain.symbols import ANY, NO, YES
from askwise.english.answers import answer_in, whole_answer
from askwise.english.understanding.choices import among_listed
from askwise.english.understanding.consent import chance_of_consent
from askwise.english.understanding.utterance import LIKELY, Utterance

VERY_FAINT, FAINT, SURE, CERTAIN = 0.1, 0.3, 0.8, 0.97
_OBJECTIONS = frozenset(("wrong", "right", "correct", "incorrect", "mistake"))
# The least chance of each intent that is a meaning as it stands.
_LEAST = dict.fromkeys(("thanks", "wait", "robot", "status", "another", "skip", "help"), LIKELY)
_LEAST |= {"hello": SURE, "human": 0.4, "repeat": 0.7, "bye": SURE, "restart": SURE}
_DEAREST = re.compile(r"(?<!to )(?<!to the )\b(?:most (?:expensive|costly)|dearest|priciest)\b")
_COMPARISONS = {"more": ("revise", ">"), "less": ("revise", "<"), "most": ("order", ">"), "least": ("order", "<")}


def about_slots(turn: Utterance, found: list[Meaning]) -> Iterator[Meaning]:
    """`found` are the meanings of the turn's values."""
    domain = turn.domain
    wished, checked = ({each.slot for each in found if each.kind == kind} for kind in ("inform", "check"))
    refused = {each.slot for each in found if each.kind == "refuse"}
    indifferent = turn.slots_with("any")
    if any(word.startswith("any") for word in turn.words[:2]):  # "any day but Monday"
        indifferent |= {slot: 1 for slot in refused if slot}
    for slot, chance in indifferent.items():
        is_described = any(run.slot == slot and run.stance == "wish" for run in turn.runs("value"))
        if (
            slot in domain.roles
            and slot not in wished
            and not is_described
            and (slot not in refused or domain.roles[slot].optional)
        ):
            wished.add(slot)
            yield Meaning("inform", slot, ANY, chance)
    for intent, (kind, relation) in _COMPARISONS.items():
        chances = {slot: each for slot, each in turn.slots_with(intent).items() if slot in domain.scales}
        if kind == "order" and _DEAREST.search(" ".join(turn.words)):  # the model has seldom met anyone who wants that
            relation = ">" if any(domain.types[slot] == "money" for slot in chances) else relation
        slot = max(chances, key=chances.__getitem__, default="")
        if slot in domain.searched and (kind == "order" or slot not in wished):
            checked.add(slot)
            yield among_listed(turn, slot, relation) or Meaning(kind, slot, relation=relation)
    # Beside a side question, a faint question about a slot is more likely that very one.
    least = CERTAIN if turn.runs("question") else LIKELY
    listed = {slot: chance for slot, chance in turn.slots_with("options", least).items() if slot not in wished}
    if turn.intents["another"] > LIKELY:  # the user has heard the first of them already
        listed.pop(turn.asked or "", None)
    yield from (Meaning("help", slot, None, chance) for slot, chance in listed.items())
    requested = turn.slots_with("request", least)
    if not (requested or listed) and turn.words[0] in ("what", "which"):  # "what time ...", beside other wishes
        named = [slot for cue in turn.spotted.cues if cue.start == 1 for slot in cue.weights]
        requested = {slot: each for slot, each in turn.slots_with("request", VERY_FAINT).items() if slot in named}
    for slot, chance in requested.items():
        if slot not in (*wished, *checked, *listed):
            yield Meaning("request", slot, None, chance)
    wrong = {slot: each for slot, each in turn.slots_with("wrong").items() if slot not in (*wished, *refused)}
    wrong = {slot: each for slot, each in wrong.items() if each > (CERTAIN if found else LIKELY)}
    if turn.state.roles and (slot := max(wrong, key=wrong.__getitem__, default="")) in domain.roles:
        yield Meaning("wrong", slot)


def about_the_turn(turn: Utterance, found: list[Meaning]) -> Iterator[Meaning]:
    """`found` are all its other meanings."""
    kinds = {kind for kind, least in _LEAST.items() if turn.intents[kind] > least}
    if len(turn.words) <= 4 and not turn.has_phrase("bye", "thanks", "no") and turn.has_phrase("ok", "yes"):
        kinds -= {"bye"}  # "okay" and a word or two are too little to leave on
    if [word for word in turn.words if word.isalpha()][-1:] in (["bye"], ["goodbye"]):
        kinds |= {"bye"}
    if turn.has_phrase("browse") and turn.words[0] in ("what", "whats"):
        kinds |= {"help"}
    if turn.asked == REFERENCE and not turn.has_phrase("repeat"):
        kinds -= {"repeat"}  # which the model makes of "I lost it"
    has_content = bool(found or kinds & {"status", "robot", "repeat", "another"})
    if has_content:
        kinds -= {"help"} if any(each.kind != "inform" for each in found) else set()
        kinds -= {"skip"} if found else set()
    if any(each.kind in ("revise", "order", "wrong", "choose") for each in found):
        kinds -= {"another"}
    is_ending = turn.prompt in ("more", "booked")  # where a bare no, thanks or "never mind" ends the chat
    if is_ending and "bye" not in kinds and (has_content or "wait" in kinds or not _is_only_courteous(turn)):
        kinds -= {"thanks", "skip"}
        answers = [each for each in _answers(turn, found) if each.kind != "no"]
    else:
        answers = [*_answers(turn, found)]
    yield from answers
    yield from (Meaning(kind, confidence=round(max(turn.intents[kind], LIKELY), 2)) for kind in _LEAST if kind in kinds)
    says_more = found or not turn.spotted.capitals.isdisjoint(turn.unexplained())  # "I want to see Barbie"
    is_booking = turn.intents["book"] > LIKELY and (turn.has_phrase("book") or not says_more)
    if is_booking and turn.prompt not in ("read_back", "cancel"):
        yield Meaning("request", turn.domain.booking_slot)
    if not found and (turn.intents["wrong"] > LIKELY or (is_ending and _objects(turn))):
        yield Meaning("wrong")


def _objects(turn: Utterance) -> bool:
    return turn.intents["wrong"] > FAINT or (turn.intents["no"] > LIKELY and not _OBJECTIONS.isdisjoint(turn.words))


def _is_only_courteous(turn: Utterance) -> bool:
    """Whether ending the chat would lose nothing, as it would after "thanks, one more thing"."""
    is_sure = max(turn.intents[each] for each in ("no", "thanks", "skip")) > SURE
    says_no_more = not turn.unexplained() and not _objects(turn) and not any(map(str.isdecimal, turn.words))
    return "?" not in turn.words and (turn.intents["bye"] > LIKELY or (is_sure and says_no_more))


def _answers(turn: Utterance, found: list[Meaning]) -> Iterator[Meaning]:
    """A "no" that only refuses a value answers nothing, and "yes" and "no" rule each other out."""
    chances = {kind: turn.intents[kind] for kind in ("yes", "no", "ok")}
    if turn.prompt in ("ask", "check") and (plain := whole_answer(turn.spotted.said)):  # as a Confirmer reads it
        chances = {"yes": plain == YES, "no": plain == NO}
    is_about_values = any(each.kind in ("inform", "refuse", "choose") for each in found)
    is_refusal = turn.prompt in ("list", "more", "booked") and any(each.kind in ("refuse", "choose") for each in found)
    if (is_about_values and turn.prompt in ("open", "ask")) or is_refusal:
        return
    if not turn.has_phrase("no", "not") and (turn.has_phrase("thanks") or _is_about_others(turn, found)):
        chances["no"] = 0
    if not turn.has_phrase("yes", "ok") and _is_about_others(turn, found):
        chances["yes"] = 0
    kind = max(chances, key=chances.__getitem__)
    if kind != "no" and turn.prompt == "check" and not answer_in(turn.spotted.said) and _is_unsure(turn):
        return
    if consent := chance_of_consent(turn, found):
        yield from (Meaning(each, confidence=consent) for each in ("yes", "consent"))
    elif chances[kind] > LIKELY and not (kind == "ok" and (found or turn.intents["thanks"] > LIKELY)):
        yield Meaning(kind, confidence=round(float(chances[kind]), 2))


def _is_about_others(turn: Utterance, found: list[Meaning]) -> bool:
    """Whether a turn gives values, and none for the role in question. That is no answer to a check."""
    slots = {each.slot for each in found if each.kind in ("inform", "refuse")}
    return bool(slots) and turn.asked not in slots


def _is_unsure(turn: Utterance) -> bool:
    """As in "right?", which only asks."""
    return turn.words[-1] == "?" and len(turn.words) <= 3
