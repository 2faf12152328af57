"""Asks for what finds a booking from another dialogue: its reference and one detail, or else whose it is and when."""

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import ASK_MORE, PASS_ON, REFERENCE, AgentAct, Question, Remark, ShortReference
from askwise.dialogue.confirmation import Doubts
from askwise.dialogue.frames import begin_frame, take_up
from askwise.dialogue.meanings import alternatives_for
from askwise.dialogue.state import DialogueState, Lookup
from askwise.dialogue.user_turn import UserTurn
from askwise.dialogue.world import Find, Outcome
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, plain_words

MAX_GUESSES = 3  # in one dialogue
_TELLING = "phone", "email", "name", "code"  # the types of detail that are asked for, the best first


def reference_key(reference: str) -> str:
    """What the spellings of a reference share."""
    return "".join(plain_words(reference))


def is_lookup_wanted(turn: UserTurn) -> bool:
    """In the middle of making a booking, a bare "cancel" or "is it booked?" is about that one."""
    state, kinds = turn.state, turn.kinds
    if "reference" in kinds:
        said = reference_key(kinds["reference"].value or "")
        return not state.booking or said != reference_key(state.booking.reference)
    if state.booking or state.earlier:
        return False
    is_idle = not state.offer.rows and not turn.prompt.role
    is_named = "move" in kinds or ("cancel" in kinds and kinds["cancel"].slot is not None)
    return is_named or (is_idle and not kinds.keys().isdisjoint(("cancel", "status")))


class Lookups:
    def __init__(self, domain: Domain, doubts: Doubts) -> None:
        self._domain, self._captures, self._detail_roles = domain, doubts.captures, _detail_roles(domain)
        self._stand_ins, self._time_role = _stand_ins(domain), _role_of_type(domain, "time")
        self._wished_for = domain.searched.union(*(task.demand_roles for task in domain.tasks.values()))

    def hear(self, turn: UserTurn) -> None:
        """Once it has all that it needs, it asks the step's caller to find the booking."""
        state = turn.state
        if state.lookup and "skip" in turn.kinds and not self._can_do_without(turn):
            state.lookup = None
            turn.advance()
            turn.ask(ASK_MORE)
        else:
            state.lookup = lookup = self._updated(turn)
            if not self._missing(lookup) and state.guesses < MAX_GUESSES:
                needed = lookup.needs or self._detail_roles[:1]
                turn.request = Find(lookup.reference, {role: lookup.details[role] for role in needed})
                return
        turn.ignore_the_rest()

    def report(self, turn: UserTurn, outcome: Outcome) -> Lookup | None:
        """Returns the lookup if it has found its booking, which is then the task in hand."""
        state, lookup, found = turn.state, turn.state.lookup, outcome.found
        assert lookup
        if found:
            if not state.has_result:
                state.roles = {}
            begin_frame(self._domain, state)
            state.set_aside = tuple(
                e for e in state.set_aside if not e.booking or e.booking.reference != found.reference
            )
            take_up(state, found)
            turn.tell(prompts.about_booking("located", self._domain, found))
            return lookup
        if outcome.status == "failed":
            turn.tell(Remark("cannot_search"))
            state.lookup, turn.progress = lookup._replace(details={}), False
        elif outcome.status == "ambiguous" and self._time_role and self._time_role not in lookup.needs:
            state.lookup = lookup._replace(needs=(*lookup.needs, self._time_role))
        elif outcome.status in ("ambiguous", "limited"):
            turn.tell(Remark("cannot_find" if outcome.status == "ambiguous" else "too_many_guesses"))
            turn.ask(PASS_ON)
        else:
            state.guesses, state.lookup = state.guesses + 1, lookup._replace(reference="", details={})
            turn.tell(Remark("not_found"))
        return None

    def prompt(self, state: DialogueState, lookup: Lookup) -> AgentAct:
        if state.guesses >= MAX_GUESSES:
            return PASS_ON
        role = self._missing(lookup) or REFERENCE
        return Question("ask_reference" if role == REFERENCE else "ask_detail", role)

    def _missing(self, lookup: Lookup) -> str | None:
        if not (lookup.reference or lookup.needs):
            return REFERENCE
        return next((role for role in lookup.needs or self._detail_roles[:1] if role not in lookup.details), None)

    def _can_do_without(self, turn: UserTurn) -> bool:
        """Whether the user has been asked for the reference, and other things can stand in for it."""
        return turn.prompt.type == "ask_reference" and turn.facts.can_find_by_details and bool(self._stand_ins)

    def _updated(self, turn: UserTurn) -> Lookup:
        act, kinds, before = turn.act, turn.kinds, turn.state.lookup
        lookup = before or Lookup("status")
        wishes = {slot: value for slot, value in act.inform.items() if slot in self._wished_for and "move" in kinds}
        alternatives = alternatives_for(act, {slot: slot for slot in wishes})
        wanted = Act("inform", wishes, wishes=act.wishes, doubted=act.doubted, alternatives=alternatives)
        lookup = lookup._replace(
            purpose=next((kind for kind in ("cancel", "move") if kind in kinds), lookup.purpose),
            details=lookup.details | self._details(turn),
            wanted=wanted if wishes else lookup.wanted,
        )
        is_busy = "wait" in kinds or turn.asides or not kinds.keys().isdisjoint(("silence", "repeat", "bye"))
        if "reference" in kinds:
            lookup = _with_reference(turn, lookup._replace(needs=()))
        elif self._can_do_without(turn) and not (is_busy or turn.yes or lookup.begun):
            lookup = lookup._replace(needs=self._stand_ins)
            turn.tell(Remark("without_reference"))
        if lookup != before:
            turn.advance()
        elif turn.no and not is_busy and turn.prompt.type in ("ask_reference", "ask_detail"):
            turn.tell(Remark("cannot_find"))
            turn.ask(PASS_ON)
        return lookup

    def _details(self, turn: UserTurn) -> dict[str, str]:
        """A value of a column counts only as an answer, since otherwise it may be what the user wants instead."""
        details = {}
        for role, words in turn.act.inform.items():
            if words == ANY:
                continue
            if role in self._captures:
                details[role] = self._captures[role].value_of(words)
            elif turn.prompt.type == "ask_detail" and role == turn.prompt.role:
                details[role] = self._domain.resolved(role, turn.act.wish(role), turn.state.now.date()).single
        return {role: value for role, value in details.items() if value}


def _with_reference(turn: UserTurn, lookup: Lookup) -> Lookup:
    """A reference of a known length may come in groups, and what cannot be one costs no guess."""
    said, digits = turn.kinds["reference"].value or "", turn.facts.reference_digits
    if digits:
        said = reference_key(said)
        said = lookup.begun + said if len(lookup.begun + said) <= digits else said
    if not digits or len(said) == digits:
        return lookup._replace(reference=said, begun="")
    begun = said if len(said) < digits else ""
    turn.tell(ShortReference("short_reference", digits, begun))
    turn.dealt_with = True
    return lookup._replace(reference="", begun=begun)


def _detail_roles(domain: Domain) -> list[str]:
    """Where a booking has something of the user's own, such as their name, nothing that is easier to guess counts."""
    own = [role for name in _TELLING for role, type in domain.open_types.items() if type.name == name]
    own = sorted(own, key=lambda role: domain.roles[role].optional)
    if own and not domain.roles[own[0]].optional:
        return own
    columns = [role for role in domain.roles if role in domain.searched]
    return [*sorted(columns, key=lambda role: domain.types.get(role) not in ("date", "weekday"))[:1], *own]


def _stand_ins(domain: Domain) -> tuple[str, ...]:
    """The roles of the phone number, the name and the day, if the domain has all three."""
    own = {type.name: role for role, type in reversed(domain.open_types.items())}
    roles = own.get("phone"), own.get("name"), _role_of_type(domain, "date")
    return tuple(filter(None, roles)) if all(roles) else ()


def _role_of_type(domain: Domain, type: str) -> str | None:
    return next((role for role in domain.roles if role in domain.searched and domain.types.get(role) == type), None)
