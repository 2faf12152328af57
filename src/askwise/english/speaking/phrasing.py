"""Puts the agent's turn into sentences, from the domain's templates or from defaults."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from askwise.dialogue.acts import ENDINGS, Act
from askwise.dialogue.situation import cells_of
from askwise.dialogue.state import DialogueState
from askwise.dialogue.turn import Choice
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.schema import RoleSpec
from askwise.domain.symbols import COMPLETE, NONE, OK, SPECIAL_VALUES, fold
from askwise.domain.templates import ROW, fill, placeholders
from askwise.english.dictation import wording
from askwise.english.speaking.details import Details, is_plural, listing, plural
from askwise.english.words import label

MAX_TOPICS = 12
HAND_OFF = "I will pass you on to a person."
FAULT = "Sorry, something has gone wrong."
SILENT, MAX_SILENCES = "I cannot hear you. Goodbye.", 3  # in a row
_FIXED = {
    "affirm": "Yes.",
    "negate": "No.",
    "cancelled": "Your booking is cancelled.",
    "old_stands": "Your earlier booking is not cancelled yet. That is being followed up.",
    "unknown": "I do not know yet whether that went through. It is being followed up, so please do not book it again.",
    "cannot_search": "Sorry, I cannot look that up just now. Please try again in a moment.",
    "both_stand": "I could not cancel your earlier booking, so you now have both.",
    "changed_elsewhere": "That booking has been moved in the meantime.",
    "cancelled_elsewhere": "That booking has been cancelled in the meantime.",
    "several": 'You have more than one booking. If this is not the one, say "the other one".',
    "none_left": "Sorry, there is nothing available at the moment.",
    "not_found": "Sorry, I cannot find a booking with those details.",
    "cannot_find": "Without that I cannot find the booking.",
    "ask_reference": "What is your booking reference?",
    "changed": "Your booking is changed.",
    "stands": "Your booking stays as it is.",
    "no_booking": "Nothing has been booked in this conversation, so I have nothing to cancel.",
    "restarted": "Let us start again.",
    "wait": "Take your time.",
    "needs_yes": "I need a clear yes or no.",
    "one_booking": "This would replace your booking. To keep that too, say no, and then ask for another booking.",
    "needs_choice": 'Please say which one, as in "the first".',
    "not_heard": "Sorry, I did not hear anything.",
    "not_understood": "Sorry, I did not understand that.",
    "ask_change": "What should I change?",
    "ask_more": "Can I help with anything else?",
    "closing": HAND_OFF,
    "stuck": "Sorry, I cannot sort this out.",
    "not_booked": "Nothing has been booked.",
    "thanks": "Thank you. Goodbye.",
    "confirm_answer": "Yes.",
    "deny": "No.",
}
_NO_NOUN = re.compile(r"^(?=(?:with|in|on|from|for) )")
_POSITIONS = "first", "second", "third"
_YES_OR_NO = [Choice("Yes", "Yes"), Choice("No", "No")]
_NO_TEMPLATES = RoleSpec()


class Phrasing:
    def __init__(self, domain: Domain, now: datetime | None = None) -> None:
        self._domain, self._label = domain, partial(label, domain)
        self._details = Details(domain, (now or domain.simulated_now).date())

    def greeting(self) -> str:
        domain = self._domain
        way = domain.graph.plan({}).roles
        roles = [role for role in way if role not in domain.open_types] or [*way]
        if domain.spec.greeting or len(roles) == 1:
            return domain.spec.greeting or f"Hello. {self.question(roles[0])}"
        named = [role for role in roles if not domain.roles[role].optional and role in domain.searched] or roles[:6]
        topics = listing([*map(self._label, named)], "and")
        return f"Hello. What are you looking for? You can tell me the {topics}, or ask what there is."

    def turn(self, acts: Sequence[Act]) -> str:
        *told, prompt = acts
        types = {act.type for act in told}
        sentences = list(dict.fromkeys(self.act(_not_restated(act, acts)) for act in told))
        has_last_word = any(act.type == "booked" and act.message for act in told) and prompt.type == "thanks"
        # A prompt that asks for consent is always said, or an "ok" to "Take your time" would pass for one.
        if has_last_word or (
            types & {"wait", "cannot_search"}
            and prompt.type not in ENDINGS
            and prompt.type not in ("read_back", "confirm_cancel")
        ):
            return " ".join(sentences)
        if "replaces" in types:
            sentences.append(f"I can change that to: {self.row(prompt)}. Shall I book it instead?")
        elif prompt.type == "request" and any(act.type == "values" and act.request == prompt.request for act in told):
            sentences.append(self.question(prompt.request[0]))
        else:
            sentences.append(self.act(prompt))
        return " ".join(filter(None, sentences))

    def choices(self, prompt: Act, state: DialogueState) -> list[Choice]:
        """Answers that can be put on buttons."""
        if prompt.type == "offer":
            rows = zip(prompt.rows, _POSITIONS, strict=False)
            choices = [Choice(_capital(self._details.row(prompt, row)), f"The {place} one") for row, place in rows]
            return choices + [Choice("More", "Show me more")] * (prompt.count < prompt.total)
        if prompt.type in ("confirm_question", "read_back", "confirm_cancel") or prompt.role in self._domain.flags:
            return _YES_OR_NO
        if prompt.type == "which_role":
            return [Choice(_capital(self._label(role)), f"The {self._label(role)}") for role in prompt.options]
        if (role := prompt.role) and not state.lookup:
            choices = [Choice(self._details.value(role, value), value) for value in prompt.options]
            choices += [Choice("More", "What else is there?")] * (0 < prompt.count < prompt.total)
            none = Choice("Skip", "Skip") if role in self._domain.open_types else Choice("Any", "Any")
            return choices + [none] * (prompt.type == "request" and self._role(role).optional)
        return [Choice("That's all", "That's all")] * (prompt.type == "ask_more" and state.booked)

    def row(self, act: Act) -> str:
        return self._details.row(act)

    def question(self, role: str) -> str:
        if own := self._role(role).ask:
            return own
        if role not in self._domain.roles:
            return "Which would you like?"
        name = self._label(role)
        if type := self._domain.open_types.get(role):
            return wording.question(name, type)
        if role in self._domain.flags:
            return f"{name.capitalize()}: yes or no?"
        if is_plural(name) and self._domain.values_of(role)[0].isdecimal():
            return f"How many {name}?"
        return f"Which {name} would you like?"

    def act(self, act: Act) -> str:
        slot = next(iter((*act.request, *act.inform)), "")
        name, details = self._label(slot), self._details
        options = [details.value(slot, value) for value in act.options]
        match act.type:
            case "request":
                return act.message or f"{self.question(slot)} {self._options(act, options)}".strip()
            case "confirm_question":
                return self._verify(slot, act) if slot else "Is that right?"
            case "select":
                lead = f'I have no exact match for "{act.inform[slot].rstrip("?")}". ' if act.inform else ""
                return f"{lead}For the {name}, do you mean {listing(options)}?"
            case "which_role":
                return f"Is {act.inform[slot]} for {listing([f'the {self._label(role)}' for role in act.options])}?"
            case "offer":
                return self._offer(act)
            case "read_back":
                return f"This is available: {self.row(act)}. Shall I book it?"
            case "confirm_cancel":
                has_count = any(self._domain.types.get(role) == "number" for role in act.inform)
                return f"Your booking is: {self.row(act)}. Shall I cancel {'all of ' * has_count}it?"
            case "replaces" | "located":
                return f"Your booking is: {self.row(act)}." if act.task else ""
            case "status":
                return f"Your booking is: {self.row(act)}. {_reference(act)}".strip()
            case "booked":
                return " ".join(filter(None, [self._complete(act) or "That is booked.", _reference(act), act.message]))
            case "ask_detail":
                if open_type := self._domain.open_types.get(slot):
                    return f"And which {wording.noun(name, open_type)} is the booking under?"
                return f"And which {name} is the booking for?"
            case "short_reference":
                so_far = (
                    f", and I have {wording.by_ear(act.reference, OpenType('code'))} so far" if act.reference else ""
                )
                return f"A reference has {act.total} digits{so_far}."
            case "not_cancelled":
                return f"{act.message or 'Sorry, I could not cancel that.'} {_FIXED['stands']}"
            case "found":
                return self._complete(act) or f"I found {_NO_NOUN.sub('one ', self.row(act))}."
            case "inform":
                return self._answer(act, slot)
            case "values":
                return self._values(act, name, options)
            case "count":
                return self._count(act)
            case "noted":
                return f"All right: {details.wishes(act.wishes)}." if act.wishes else ""
            case "deferred":
                return f"I can tell you the {name} once you have chosen one."
            case "no_match":
                return self._no_match(act)
            case "no_more":
                return "That is the only one that matches." if act.total == 1 else "There are no others."
            case "invalid":
                return f"Sorry, {act.inform[slot]} is not possible for the {name}."
            case "needs_one":
                return f"Sorry, I need to know the {'' if slot in self._domain.open_types else 'exact '}{name}."
            case "left_out":
                return f"Sorry, I cannot get the {name}, so I will go on without it."
            case "impossible":
                return f"Sorry, there is no {' '.join(act.inform.values())}."
            case "out_of_order":
                return self._out_of_order(act)
            case "unavailable":
                return act.message or "Sorry, that is no longer available."
            case "unused":
                return f'I cannot search by "{act.message}".'
            case "help":
                return f"You can ask about the {self._topics(act)}, change a wish, or ask for others."
            case "cannot_answer":
                return f"Sorry, I cannot answer that. I know only the {self._topics(act, 'and')}."
        return _FIXED[act.type]

    def _role(self, slot: str) -> RoleSpec:
        return self._domain.roles.get(slot, _NO_TEMPLATES)

    def _topics(self, act: Act, word: str = "or") -> str:
        slots = self._domain.tasks[act.task].spoken if act.task else self._domain.answerable
        return listing([*map(self._label, slots)][:MAX_TOPICS], word)

    def _options(self, act: Act, options: list[str]) -> str:
        question = fold(self.question(act.request[0]))
        if all(re.search(rf"\b{re.escape(fold(option))}\b", question) for option in options):
            return ""
        return f"For example, {listing(options)}." if len(options) < act.total else f"I have {listing(options)}."

    def _verify(self, role: str, act: Act) -> str:
        wish, template = act.wish(role), self._role(role).verify
        if wish.single is None:
            return f"{_capital(self._details.wish(role, wish))}, is that right?"
        if type := self._domain.open_types.get(role):
            spoken = wording.by_ear(wish.single, type)
            return (
                fill(template, {"value": spoken})
                if template
                else wording.read_back(wish.single, self._label(role), type)
            )
        value = self._details.value(role, wish.single)
        return fill(template, {"value": value}) if template else f"The {self._label(role)} is {value}, is that right?"

    def _offer(self, act: Act) -> str:
        rows = [self._details.row(act, row) for row in act.rows]
        if not act.total:
            lead = "There is" if len(rows) == 1 else ""
        elif act.count > len(rows):
            lead = "There is also" if len(rows) == 1 else f"Here are {len(rows)} more of the {act.total}."
        elif len(rows) < act.total:
            lead = f"There are {act.total}, and here are the first {len(rows)}."
        else:
            lead = "There is" if len(rows) == 1 else f"There are {act.total}."
        if len(rows) == 1:
            return f"{lead}: {rows[0]}. Would you like that one?"
        items = " ".join(f"{place.capitalize()}: {row}." for place, row in zip(_POSITIONS, rows, strict=False))
        if act.inform:
            items += f" {'Both' if len(rows) == 2 else 'All three'} are {self._details.values(act.inform)}."
        return f"{lead} {items} Which would you like{', or shall I name more' * (act.count < act.total)}?".strip()

    def _values(self, act: Act, name: str, options: list[str]) -> str:
        if act.total == 1:
            return f"The only {name} is {options[0]}."
        if act.count > len(options):
            return f"There {'are' if options[1:] else 'is'} also {listing(options, 'and')}."
        some = ", among them" if len(options) < act.total else ":"
        counted = "" if act.request[0] in self._domain.row_names else f" {plural(name)}"
        return f"There are {act.total}{counted}{some} {listing(options, 'and')}."

    def _count(self, act: Act) -> str:
        wish = self._details.wishes(act.wishes or {})
        if act.count in (0, act.total):
            return (
                f"Yes, that is so for all {act.total}." if act.count else f"No, that is so for none of the {act.total}."
            )
        return f"Of the {act.total}, {act.count} {'is' if act.count == 1 else 'are'} {wish}."

    def _no_match(self, act: Act) -> str:
        wishes, missed = self._details.wishes(act.wishes or {}), listing([*map(self._label, act.slots)], "and")
        lead = f"Sorry, nothing matches: {wishes}." if wishes else "Sorry, there is nothing left to offer."
        return f"{lead} The nearest {'differs' if act.count == 1 else 'differ'} in the {missed}." if missed else lead

    def _out_of_order(self, act: Act) -> str:
        roles, half = list(act.inform), len(act.inform) // 2
        later, earlier = (
            " ".join(self._details.value(r, act.inform[r]) for r in s) for s in (roles[:half], roles[half:])
        )
        names = self._label(roles[half - 1]), self._label(roles[-1])
        return f"Sorry, the {names[0]}, {later}, must come after the {names[1]}, {earlier}."

    def _answer(self, act: Act, slot: str) -> str:
        if COMPLETE in act.inform:  # the benchmark books without asking
            return self.act(replace(act, type="booked")) if act.row is not None else "Sorry, I could not book."
        value, name = act.inform[slot], self._label(slot)
        if slot == self._domain.booking_slot:
            return "That is available." if value == OK else "Sorry, nothing matches that."
        if value == NONE:
            return f"Sorry, I have no {name} for that."
        template, said = self._role(slot).answer, self._details.value(slot, value)
        if not template and (slot in self._domain.flags or fold(value) in ("yes", "no") or is_plural(name)):
            return f"{name.capitalize()}: {said}."
        return fill(template, {"value": said}) if template else f"The {name} is {said}."

    def _complete(self, act: Act) -> str | None:
        """The task's own sentence, unless something that it needs is empty."""
        task, cells = self._domain.tasks[act.task or ""], cells_of(self._domain, act)
        slots = {column: slot for slot, column in task.spoken.items()}
        values = {slot: value for slot, value in act.inform.items() if value not in SPECIAL_VALUES} | cells
        fillers = {slot: self._details.value(slot, value) for slot, value in values.items()}
        for column in task.spec.row_columns():
            cell = cells.get(slots.get(column, "")) if act.row is None else task.table.cell(act.row, column)
            if cell:
                fillers[ROW + column] = self._details.value(slots.get(column, column), cell)
        if task.spec.complete and all(name in fillers for name in placeholders(task.spec.complete)):
            return fill(task.spec.complete, fillers)
        return None


def _not_restated(act: Act, acts: Sequence[Act]) -> Act:
    """An echo leaves out what the rest of the turn says anyway."""
    if act.type == "located" and any(each.type in ("confirm_cancel", "replaces") for each in acts):
        return Act("located")
    if act.type != "noted":
        return act
    if any(each.type in ("read_back", "no_match", "found", "stands") for each in acts):
        return Act("noted")
    said = {slot for each in acts if each.type == "offer" for slot in (*each.inform, *each.slots)}
    return Act(
        "noted", wishes={slot: wish for slot, wish in (act.wishes or {}).items() if slot not in said or not wish.single}
    )


def _reference(act: Act) -> str:
    if not act.reference:
        return ""
    by_ear = wording.by_ear(act.reference, OpenType("code"))
    return f"Your reference is {by_ear if act.reference.isdecimal() else f'{act.reference}: {by_ear}'}."


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
