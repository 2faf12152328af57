"""The part of a turn that is about a booking as a whole: agreeing to it, and finding, moving or cancelling it."""

from datetime import datetime

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act
from askwise.dialogue.bookings import Bookings, Unreachable
from askwise.dialogue.consent import is_consent
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.lookup import hear_lookup, is_wanted
from askwise.dialogue.offers import Offers
from askwise.dialogue.operations import carry_out, forget_wishes, listed, take_up, turn_to, withdraw
from askwise.dialogue.state import Booking, Operation
from askwise.domain.domain import Domain

GOODBYE, PASS_ON, ASK_MORE = map(Act, ("thanks", "closing", "ask_more"))


class Errands:
    def __init__(self, domain: Domain, offers: Offers) -> None:
        self._domain, self._offers = domain, offers

    def hear(self, turn: Hearing, now: datetime, bookings: Bookings, news: Act | None) -> None:
        state, kinds, prompt = turn.state, turn.kinds, turn.prompt.type
        if operation := state.unsettled or bookings.begun():
            self._settle(turn, operation, bookings)
        elif "human" in kinds:
            turn.ask(PASS_ON)
        elif state.booking and (current := bookings.current(state.booking)) != state.booking:
            self._tell_change(turn, current)
        elif news and news.type == "unavailable":
            withdraw(turn)
        elif prompt == "confirm_cancel" and not ("cancel" in kinds and kinds["cancel"].value):
            self._hear_cancellation(turn, bookings)
        elif "new" in kinds and (state.booking or state.lookup):
            self._begin_another(turn)
        elif state.lookup or (bookings.can_find and kinds and is_wanted(turn)):
            self._look_up(turn, bookings)
        elif "cancel" in kinds:
            self._offer_to_cancel(turn)
        elif news and "bye" not in kinds and prompt != "read_back":
            turn.told.append(news)
            turn.ask(state.agent_act or ASK_MORE)
        elif "move" in kinds and (state.booking or state.earlier):
            turn_to(self._domain, state, kinds["move"].value)
            self._offers.begin_move(turn, turn.act)
        elif prompt == "read_back":
            self._hear_consent(turn, now, bookings)

    def _begin_another(self, turn: Hearing) -> None:
        """If it is for somebody else, the meaning names the role of the name."""
        state = turn.state
        state.earlier, state.booking = (*state.earlier, *filter(None, [state.booking])), None
        forget_wishes(self._domain, state, keeps_identity=True)
        state.roles.pop(turn.kinds["new"].slot or "", None)
        turn.hear_instead(turn.act)
        turn.advance()

    def _tell_change(self, turn: Hearing, current: Booking | None) -> None:
        """What the user says is about a booking that is no more, so it is not acted on."""
        state = turn.state
        state.booking = None
        forget_wishes(self._domain, state, keeps_identity=True)
        turn.told.append(Act("changed_elsewhere" if current else "cancelled_elsewhere"))
        if current:
            take_up(state, listed(self._domain, state, current))
            turn.told.append(prompts.about_booking("status", self._domain, state))
        turn.advance()
        turn.ask(GOODBYE if "bye" in turn.kinds else ASK_MORE)
        turn.pass_over()

    def _settle(self, turn: Hearing, operation: Operation, bookings: Bookings) -> None:
        """The user agreed to it in an earlier turn. Until they know how it came out, nothing else is done."""
        was_told, kinds = turn.state.unsettled is not None, turn.kinds
        carry_out(self._domain, turn, operation, bookings)
        is_leaving = "bye" in kinds or (was_told and turn.state.unsettled and (turn.no or "thanks" in kinds))
        if "human" in kinds or is_leaving:
            turn.ask(GOODBYE if is_leaving else PASS_ON)
        elif turn.told[-1].type != "unavailable":
            turn.ask(ASK_MORE)
        turn.pass_over()

    def _hear_consent(self, turn: Hearing, now: datetime, bookings: Bookings) -> None:
        state, prompt = turn.state, turn.prompt
        task, row = self._domain.tasks[prompt.task or ""], prompt.row or 0
        if not is_consent(self._domain, turn):
            state.offer = state.offer._replace(phase="chosen")
        elif not self._domain.catalogues[task.name].at(now, ()).offers(row):
            withdraw(turn)
        else:
            booking = Booking(task.name, row, prompt.inform, task.whole_row(row))
            try:
                carry_out(self._domain, turn, Operation("book", booking, state.turns, state.booking), bookings)
            except Unreachable:
                turn.told.append(Act("cannot_search"))
                turn.ask(prompt)
            if state.unsettled:
                turn.ask(GOODBYE if "bye" in turn.kinds else ASK_MORE)

    def _offer_to_cancel(self, turn: Hearing) -> None:
        """While a change is on offer, it is the change that is called off."""
        state, meaning = turn.state, turn.kinds["cancel"]
        if meaning.slot or not (turn.prompt.role or state.offer.rows):
            turn_to(self._domain, state, meaning.value)
        if state.booking and turn.prompt.type in ("read_back", "offer") and meaning.slot is None:
            self._offers.return_to_booking(turn)
            turn.ask(ASK_MORE)
        elif state.booking:
            turn.told += [Act("several")] * bool(state.earlier and meaning.value is None)
            turn.ask(prompts.about_booking("confirm_cancel", self._domain, state))
        else:
            forget_wishes(self._domain, state, keeps_identity=True)
            turn.told.append(Act("stands" if state.earlier else "no_booking"))
            turn.ask(ASK_MORE)

    def _hear_cancellation(self, turn: Hearing, bookings: Bookings) -> None:
        state = turn.state
        assert state.booking
        if is_consent(self._domain, turn):
            carry_out(self._domain, turn, Operation("cancel", state.booking, state.turns), bookings)
            turn.ask(GOODBYE if "bye" in turn.kinds else ASK_MORE)
        elif "move" in turn.kinds:
            self._offers.begin_move(turn, turn.act)
        elif turn.no or "skip" in turn.kinds:
            self._offers.return_to_booking(turn)
        elif turn.yes or "cancel" in turn.kinds:
            turn.told.append(Act("needs_yes"))

    def _look_up(self, turn: Hearing, bookings: Bookings) -> None:
        state = turn.state
        if state.lookup and "skip" in turn.kinds:
            state.lookup = None
            turn.advance()
            turn.ask(ASK_MORE)
        found = None if turn.due else hear_lookup(self._domain, turn, bookings)
        turn.pass_over()
        if found and found.purpose == "move":
            self._offers.begin_move(turn, found.wanted or turn.act)
        elif found:
            turn.ask(
                prompts.about_booking("confirm_cancel", self._domain, state) if found.purpose == "cancel" else ASK_MORE
            )
