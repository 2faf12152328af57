"""What the agent says when its manager chooses to offer: a list, a read-back, or what was found."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from askwise.dialogue import prompts
from askwise.dialogue.acts import OFFER
from askwise.dialogue.agent_acts import ASK_CHANGE, ASK_MORE, PASS_ON, AgentAct, Remark
from askwise.dialogue.answers import cell_of
from askwise.dialogue.frames import Tasks
from askwise.dialogue.mask import Mask
from askwise.dialogue.offers import Offers
from askwise.dialogue.situation import has_any_option, plan_of, search_of
from askwise.dialogue.state import NO_OFFER, DialogueState, Offer
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.option import Option
from askwise.domain.search import Search


@dataclass
class Offering:
    _domain: Domain
    _tracker: Tracker
    _tasks: Tasks | None
    _offers: Offers
    _mask: Mask
    _books: Callable[[str], bool]  # whether a task does

    def accept_doubts(self, state: DialogueState) -> UserTurn | None:
        if not state.has_doubts:
            return None
        turn = UserTurn.silent(state)
        self._tracker.accept_doubts(turn)
        self._tracker.apply_rules(turn)
        if self._tasks:
            self._tasks.review(turn)
        self._offers.review(turn)
        return turn

    def offer(self, state: DialogueState, most: int) -> list[AgentAct]:
        """List some options, or present the one that is chosen, is all there is, or is all that the manager names."""
        domain = self._domain
        if (accepted := self.accept_doubts(state)) and accepted.due:
            return [*accepted.told, accepted.due]
        if state.booked:
            return [ASK_MORE]
        plan = plan_of(domain, state)
        if accepted and OFFER not in (allowed := self._mask.allowed(state, plan)):
            return [prompts.question(domain, state, allowed[0].slot or "") if allowed else PASS_ON]
        if state.offer.phase == "chosen":
            return self._present(state, plan, state.offer.rows[0])
        search = search_of(domain, state, plan)
        assert search
        if not search.count and not has_any_option(domain, state, search.task.name):
            return [Remark("none_left"), ASK_MORE]
        if search.count == 1:
            return self._present(state, plan, search.first()[0])
        if most == 1 and (row := self._found_at_once(state, plan, search)):
            return [Remark("one_of_several"), *self._present(state, plan, row)]
        return [*self._echo(accepted), *self._listing(state, search, most)]

    def _present(self, state: DialogueState, plan: Plan, row: Option) -> list[AgentAct]:
        answers = [cell_of(row, slot) for slot in state.wanted if slot in self._domain.tasks[row.task].spoken]
        if self._books(row.task):
            return [*answers, prompts.about_row("read_back", self._domain, state, plan, row)]
        return [prompts.about_row("found", self._domain, state, plan, row), *answers, ASK_MORE]

    def _echo(self, accepted: UserTurn | None) -> list[AgentAct]:
        """A list does not repeat the wishes, so the user would not hear of a doubtful value that it has taken."""
        if not accepted:
            return []
        accepted.told = []
        self._tracker.echo(accepted)
        return accepted.told

    def _listing(self, state: DialogueState, search: Search, most: int) -> list[AgentAct]:
        """Once all options have been passed over, it begins again."""
        return (
            prompts.listing(self._domain, state, search, most)
            or prompts.listing(self._domain, replace(state, offer=NO_OFFER), search)
            or [*prompts.no_match(state, search), ASK_CHANGE]
        )

    def _found_at_once(self, state: DialogueState, plan: Plan, search: Search) -> Option | None:
        """One of several is presented whole only if that asks for no consent, and nothing would remain to be asked."""
        if self._books(search.task.name) or not (first := tuple(search.first(1, state.order, state.offer.passed))):
            return None
        return first[0] if OFFER in self._mask.allowed(replace(state, offer=Offer("chosen", first)), plan) else None
