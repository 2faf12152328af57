"""Turns the placeholders of `format_2.py` into a domain's options, and the days of their time into calendar dates."""

from dataclasses import replace
from datetime import date

from askwise.confirm import Decision
from askwise.dialogue.agent_acts import AgentAct, Inform, Listing, Summary
from askwise.dialogue.state import Booking, DialogueState, Frame, Operation
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.option import Option
from askwise.upgrades.format_2 import PLACEHOLDER


def is_placeholder(option: Option) -> bool:
    return option.key.startswith(PLACEHOLDER) and option.key.removeprefix(PLACEHOLDER).lstrip("-").isdecimal()


class RowNumbers:
    """`today` is the day on which the record was made. A placeholder stays if the domain has no such row."""

    def __init__(self, domain: Domain, today: date) -> None:
        self._domain, self._today = domain, today
        self.has_unknown_rows = False

    def act(self, act: AgentAct) -> AgentAct:
        if not any(map(is_placeholder, act.named_rows)):
            return act
        if isinstance(act, Listing):
            return replace(act, rows=self._options(act.rows), shared=self._values(act.shared))
        assert isinstance(act, Summary | Inform)
        assert act.row
        return replace(act, row=self._option(act.row), values=self._values(act.values))

    def fill_state(self, state: DialogueState) -> None:
        for frame in state.frames:
            self._fill_frame(frame)
        state.gone = self._options(state.gone)
        state.unsettled = state.unsettled and self._operation(state.unsettled)
        state.agent_act, state.due = (act and self.act(act) for act in (state.agent_act, state.due))

    def fill_exchanges(self, transcript: Transcript) -> None:
        for exchange in transcript.exchanges:
            exchange.agent, exchange.told = self.act(exchange.agent), tuple(map(self.act, exchange.told))

    def _fill_frame(self, frame: Frame) -> None:
        frame.offer = frame.offer._replace(
            rows=self._options(frame.offer.rows), passed=self._options(frame.offer.passed)
        )
        frame.booking = frame.booking and self._booking(frame.booking)
        frame.told = self._values(frame.told)
        for name, role in frame.roles.items():
            role.wish = self._domain.resolved(name, role.wish, self._today)
            if name in self._domain.open_types and role.evidence and role.wish.value is None:  # it had no decision
                role.pending = role.pending or Decision("ask")

    def _operation(self, operation: Operation) -> Operation:
        """It keeps its spelling and its values, from which its idempotency key was made."""

        def as_sent(booking: Booking) -> Booking:
            return replace(booking, option=replace(self._option(booking.option), spelled=booking.option.row))

        return operation._replace(
            booking=as_sent(operation.booking), replaces=operation.replaces and as_sent(operation.replaces)
        )

    def _booking(self, booking: Booking) -> Booking:
        return replace(booking, option=self._option(booking.option), values=self._values(booking.values))

    def _values(self, values: dict[str, str]) -> dict[str, str]:
        return self._domain.resolved_values(values, self._today)

    def _options(self, options: tuple[Option, ...]) -> tuple[Option, ...]:
        return tuple(map(self._option, options))

    def _option(self, option: Option) -> Option:
        if not is_placeholder(option):
            return option
        task, number = self._domain.tasks.get(option.task), int(option.key.removeprefix(PLACEHOLDER))
        row = option.row
        if task and not row:
            said = {task.spoken[slot]: cell for slot, cell in option.cells.items() if slot in task.spoken}
            row = task.whole_row(number) if 0 <= number < len(task.table) else {**said}
        if not task or not row:
            self.has_unknown_rows = True
            return option
        return self._domain.inventories[option.task].layout.option_of(row, self._today)
