"""The part of a turn that is about a booking as a whole: agreeing to it, and finding, moving or cancelling it."""

from askwise.dialogue import prompts
from askwise.dialogue.agent_acts import ASK_MORE, GOODBYE, PASS_ON, Remark, Summary
from askwise.dialogue.consent import is_consent
from askwise.dialogue.frames import begin_frame, forget_wishes, said_anew, switch_to, take_up, turn_to_booking
from askwise.dialogue.lookup import Lookups, is_lookup_wanted
from askwise.dialogue.offers import Offers
from askwise.dialogue.operations import tell_outcome, withdraw
from askwise.dialogue.situation import inventory_of
from askwise.dialogue.state import Booking, Frame, Operation
from askwise.dialogue.user_turn import UserTurn
from askwise.dialogue.world import Find, Outcome, Request
from askwise.domain.domain import Domain


class BookingRequests:
    def __init__(self, domain: Domain, offers: Offers, lookups: Lookups) -> None:
        self._domain, self._offers, self._lookups = domain, offers, lookups

    def hear_news(self, turn: UserTurn) -> bool:
        """Deal with what comes before anything that the user wishes. Returns whether there was such a thing."""
        if operation := turn.state.unsettled or turn.facts.begun:
            turn.request = operation  # it was agreed to earlier, and until its outcome is known nothing else is done
        elif "human" in turn.kinds and turn.facts.can_hand_off:
            turn.ask(PASS_ON)
        elif turn.facts.changed:
            self._tell_change(turn, *turn.facts.changed[0])
        else:
            return False
        return True

    def hear(self, turn: UserTurn) -> None:
        state, kinds, prompt = turn.state, turn.kinds, turn.prompt
        called_off, state.called_off = state.called_off, None
        if called_off and self._is_going_on(turn):
            self._resume(turn, called_off)
        elif isinstance(prompt, Summary) and prompt.type == "read_back" and _also_cancels(turn):
            self._put_off_cancelling(turn)
        elif prompt.type == "confirm_cancel" and not ("cancel" in kinds and kinds["cancel"].value):
            self._hear_cancellation(turn)
        elif "new" in kinds and (state.booking or state.lookup):
            self._begin_another(turn)
        elif state.lookup or (turn.facts.can_find and kinds and is_lookup_wanted(turn)):
            self._lookups.hear(turn)
        elif "cancel" in kinds:
            self._offer_to_cancel(turn)
        elif not turn.facts.has_rows and "bye" not in kinds and prompt.type != "read_back":
            turn.tell(Remark("cannot_search"))
            turn.ask(state.agent_act or ASK_MORE)
        elif "move" in kinds and (state.booking or state.earlier):
            self._begin_move(turn)
        elif "move" in kinds:
            self._refuse_move(turn)
        elif isinstance(prompt, Summary) and prompt.type == "read_back":
            self._hear_consent(turn, prompt)

    def report(self, turn: UserTurn, request: Request, outcome: Outcome) -> None:
        if isinstance(request, Find):
            self._report_lookup(turn, outcome)
        elif outcome.status == "failed":
            turn.tell(Remark("cannot_search"))
            turn.ask(turn.prompt)
        elif turn.state.unsettled or turn.facts.begun:
            self._report_late(turn, request, outcome)
        else:
            tell_outcome(self._domain, turn, request, outcome)
            if turn.state.unsettled or request.kind == "cancel" or outcome.status in ("limited", "rejected"):
                _ask_for_more(turn)

    def _report_late(self, turn: UserTurn, operation: Operation, outcome: Outcome) -> None:
        """The turn is not the one that agreed, so of what it says only a wish to leave counts."""
        was_told, kinds = turn.state.unsettled is not None, turn.kinds
        tell_outcome(self._domain, turn, operation, outcome)
        is_leaving = "bye" in kinds or (was_told and turn.state.unsettled and (turn.no or "thanks" in kinds))
        if is_leaving or ("human" in kinds and turn.facts.can_hand_off):
            turn.ask(GOODBYE if is_leaving else PASS_ON)
        elif turn.told[-1].type != "unavailable":
            turn.ask(ASK_MORE)
        turn.ignore_the_rest()

    def _report_lookup(self, turn: UserTurn, outcome: Outcome) -> None:
        lookup = self._lookups.report(turn, outcome)
        if lookup is None or (lookup.purpose != "status" and self._refuse_if_past(turn)):
            turn.ignore_the_rest()
            return
        turn.ignore_the_rest()
        if lookup.purpose == "move":
            self._offers.begin_move(turn, lookup.wanted or turn.act)
        elif lookup.purpose == "cancel" and turn.state.booking:
            turn.ask(prompts.about_booking("confirm_cancel", self._domain, turn.state.booking))
        else:
            turn.ask(ASK_MORE)

    def _begin_move(self, turn: UserTurn) -> None:
        turn_to_booking(self._domain, turn, turn.kinds["move"].value)
        if turn.state.booking and not self._refuse_if_past(turn):
            self._offers.begin_move(turn, turn.act)
        elif turn.state.offer.phase == "read_back":  # the task that the turn names has no booking to move
            turn.state.offer = turn.state.offer._replace(phase="chosen")

    def _refuse_move(self, turn: UserTurn) -> None:
        """There is no booking to move. The turn's values may change one that is being arranged, but begin none."""
        state = turn.state
        turn.tell_aside(Remark("no_earlier"))
        if state.offer.phase == "read_back":
            state.offer = state.offer._replace(phase="chosen")
        elif not (state.known or state.offer.rows):
            _ask_for_more(turn)
            turn.ignore_the_rest()

    def _put_off_cancelling(self, turn: UserTurn) -> None:
        """One yes is for one thing, so the offer is read back again."""
        state = turn.state
        state.offer = state.offer._replace(phase="chosen")
        if state.booking:
            turn.tell_aside(Remark("one_booking"))
        elif state.earlier:
            turn.tell_aside(Remark("cancel_later"))
        else:
            turn.tell_aside(Remark("cancel_by_reference" if turn.facts.can_find else "no_earlier"))

    def _is_going_on(self, turn: UserTurn) -> bool:
        """Whether the user only asks to go on, as in "no, sorry, book it"."""
        act = turn.act
        is_urging = self._domain.booking_slot in act.request or not {"yes", "consent"}.isdisjoint(turn.kinds)
        return is_urging and not act.inform and {"bye", "thanks", "cancel", "move", "new"}.isdisjoint(turn.kinds)

    def _resume(self, turn: UserTurn, called_off: Frame) -> None:
        """The user has not agreed to anything yet, so a list or a read-back is said anew."""
        called_off.offer = said_anew(called_off.offer)
        turn.state.swap_frame(called_off)
        turn.hear_instead(turn.act)
        turn.advance()

    def _begin_another(self, turn: UserTurn) -> None:
        """If it is for somebody else, the meaning names the role of the name."""
        begin_frame(self._domain, turn.state)
        turn.state.roles.pop(turn.kinds["new"].slot or "", None)
        turn.hear_instead(turn.act)
        turn.advance()

    def _tell_change(self, turn: UserTurn, old: Booking, current: Booking | None) -> None:
        """What the user says may be about a booking that is no more, so it is not acted on."""
        domain, state = self._domain, turn.state
        if state.booking is not old:
            switch_to(domain, state, next(frame for frame in state.set_aside if frame.booking is old))
        state.booking = current
        forget_wishes(domain, state, keeps_identity=True)
        turn.tell(Remark("changed_elsewhere" if current else "cancelled_elsewhere"))
        if current:
            take_up(state, current)
            turn.tell(prompts.about_booking("status", domain, current))
        turn.advance()
        _ask_for_more(turn)
        turn.ignore_the_rest()

    def _hear_consent(self, turn: UserTurn, read_back: Summary) -> None:
        """A yes books the option only as it was read back. If the rows cannot be had just now, the backend decides."""
        state = turn.state
        if not is_consent(self._domain, turn):
            state.offer = state.offer._replace(phase="chosen")
            return
        if self._refuse_if_past(turn):
            return
        inventory = inventory_of(self._domain, state, read_back.task)
        option = state.row or read_back.row
        is_held = self._offers.is_held(state, option)  # a backend does not list the row that the user has booked
        current = inventory.current(option) if turn.facts.has_rows and not is_held else option
        is_repriced = turn.facts.has_rows and not is_held and current and inventory.total(current) != read_back.total
        if current is None or is_repriced or inventory.layout.is_past(current, state.now):
            withdraw(turn)
        else:
            is_partial = bool(state.booking and state.booking.is_partial)
            booking = Booking(current, read_back.values, "", read_back.notes, read_back.total, is_partial)
            turn.request = Operation("book", booking, state.turns, state.booking)

    def _offer_to_cancel(self, turn: UserTurn) -> None:
        """While a change is on offer, it is the change that is called off."""
        state, meaning = turn.state, turn.kinds["cancel"]
        if meaning.slot or not (turn.prompt.role or state.offer.rows):
            turn_to_booking(self._domain, turn, meaning.value)
        if not state.booking:
            state.called_off = forget_wishes(self._domain, state, keeps_identity=True)
            turn.tell(Remark("stands" if state.earlier else "no_booking"))
            turn.ask(ASK_MORE)
        elif turn.prompt.type in ("read_back", "offer") and meaning.slot is None:
            self._offers.return_to_booking(turn)
            turn.ask(ASK_MORE)
        elif not self._refuse_if_past(turn):
            if meaning.value is None and any(each.task == state.booking.task for each in state.earlier):
                turn.tell(Remark("several"))
            turn.ask(prompts.about_booking("confirm_cancel", self._domain, state.booking))

    def _hear_cancellation(self, turn: UserTurn) -> None:
        state = turn.state
        assert state.booking
        if self._refuse_if_past(turn):
            return
        if is_consent(self._domain, turn):
            turn.request = Operation("cancel", state.booking, state.turns)
        elif "move" in turn.kinds:
            self._offers.begin_move(turn, turn.act)
        elif turn.no or "skip" in turn.kinds:
            self._offers.return_to_booking(turn)
        elif turn.yes or "cancel" in turn.kinds:
            turn.tell(Remark("needs_yes"))

    def _refuse_if_past(self, turn: UserTurn) -> bool:
        """A booking whose time has come can be neither moved nor cancelled. Returns whether the one in hand is such."""
        booking = turn.state.booking
        if not booking or not self._domain.inventories[booking.task].layout.is_past(booking.option, turn.state.now):
            return False
        take_up(turn.state, booking)
        turn.tell(Remark("past"))
        turn.advance()
        _ask_for_more(turn)
        return True


def _also_cancels(turn: UserTurn) -> bool:
    """Whether the turn is like "yes, and cancel my old one"."""
    return turn.yes and "cancel" in turn.kinds and turn.kinds["cancel"].slot is not None


def _ask_for_more(turn: UserTurn) -> None:
    turn.ask(GOODBYE if "bye" in turn.kinds else ASK_MORE)
