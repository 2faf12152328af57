"""The agent's turn in the SC-LSTM's sentences, with the templates for all that those may not say."""

from collections.abc import Mapping
from datetime import datetime
from random import Random
from typing import Final

from askwise.dialogue.agent_acts import AboutWishes, AgentAct, Check, Inform, Listing, Question, Remark
from askwise.domain.domain import Domain
from askwise.domain.symbols import SPECIAL_VALUES
from askwise.domain.wishes import Wish
from askwise.english.speaking.phrasing import Phrasing
from askwise.nlg.writer import Message, Writer

REMARKS: Final = "ask_change", "ask_more", "thanks", "not_understood", "not_heard"
TOTAL = "matches"  # the slot of an offer that says how many rows there are


class Messages(Phrasing):
    """It knows which acts may be learned, and what each has to say."""

    def message(self, act: AgentAct) -> tuple[Message, str] | None:
        """With the template's words for it, which may be only the beginning of those for the act."""
        match act:
            case Remark() if act.type in REMARKS and not act.message:
                message: Message | None = Message(act.type)
            case Question(type="request", retry=None) if act.role in self._domain.roles:
                act, message = Question("request", act.role), Message("request", marks=(act.role,))
            case Check() if act.role and not act.alternatives:
                message = self._of_wishes(act.type, {act.role: self._domain.resolved(act.role, act.wish, self._today)})
            case Inform(type="inform") if len(act.values) == 1 and act.values.keys() <= {*self._domain.topics}:
                message = self.of_values(act.type, act.values)
            case AboutWishes(type="noted" | "no_match") if act.wishes:
                act, message = AboutWishes(act.type, act.wishes), self._of_wishes(act.type, act.wishes)
            case Listing(rows=[_], is_reminder=False) if not any(act.prices):
                message = self._of_offer(act)
            case _:
                return None
        template = super().act(act)
        is_list = isinstance(act, AboutWishes | Listing)
        # A list may run two values together, as in "from May 3 to May 5, 2 nights", and then it says more than they do.
        if message and is_list and any(each["phrase"] not in template for each in message.forms.values()):
            return None
        return (message, template) if message and message.pair(template) else None

    def of_values(self, type: str, values: Mapping[str, str]) -> Message | None:
        """None unless each is said as it is. A flag or "any" is not, and what was dictated is spelled out."""
        details, domain = self._details, self._domain
        if any(
            value in SPECIAL_VALUES or slot in domain.open_types or details.flag(slot, value)
            for slot, value in values.items()
        ):
            return None
        forms = {
            slot: {"value": self._values.one(slot, value), "phrase": details.of_value(slot, value).phrase}
            for slot, value in values.items()
        }
        return Message(type, forms)

    def _of_wishes(self, type: str, wishes: Mapping[str, Wish]) -> Message | None:
        values = {slot: wish.single for slot, wish in wishes.items() if wish.single and not wish.refused}
        return self.of_values(type, values) if len(values) == len(wishes) else None

    def _of_offer(self, act: Listing) -> Message | None:
        task, cells = self._domain.tasks[act.task], act.rows[0].cells
        values = {slot: cells[slot] for slot in act.slots or self._domain.essentials(task) if slot in cells}
        if self._details.row(values, task.naming) != self.row(act) or not (message := self.of_values("offer", values)):
            return None
        forms = dict(message.forms)
        if task.naming in values and task.naming not in self._domain.types:
            forms[task.naming] = dict.fromkeys(("value", "phrase"), values[task.naming])
        if act.count == 1 < act.total:
            forms[TOTAL] = dict.fromkeys(("value", "phrase"), str(act.total))
        return Message("offer", forms, ("more",) * bool(act.total and act.count > 1))


class LearnedPhrasing(Messages):
    """The same `turn` of a dialogue gives the same words for an act."""

    def __init__(self, domain: Domain, now: datetime | None, writer: Writer, turn: int) -> None:
        super().__init__(domain, now)
        self._writer, self._turn = writer, turn

    def act(self, act: AgentAct) -> str:
        whole = super().act(act)
        if not (found := self.message(act)):
            return whole
        message, template = found
        return whole.replace(template, self._writer.write(message, Random(f"{self._turn} {template}")) or template, 1)
