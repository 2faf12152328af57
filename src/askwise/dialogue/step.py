"""The one step. The simulator, the planner, Gymnasium, a chat, the server and replay all go through it.

`hear` deals with the user's turn, and leaves in the state what may be pursued next. A manager chooses among that, and
`say` makes acts of its choice. Nothing else changes a state.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from askwise.dialogue import prompts
from askwise.dialogue.acts import ACT_TYPES, ENDINGS, FOLLOW_UP, HAND_OFF, OFFER, Act, Action
from askwise.dialogue.answers import Answers, tell
from askwise.dialogue.bookings import NO_BOOKINGS, Bookings
from askwise.dialogue.confirmation import MAX_PROMPTS, Confirmation
from askwise.dialogue.errands import ASK_MORE, GOODBYE, PASS_ON, Errands
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.lookup import lookup_prompt
from askwise.dialogue.mask import Mask
from askwise.dialogue.offers import Offers
from askwise.dialogue.open_roles import OpenRoles
from askwise.dialogue.operations import forget_wishes
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_OFFER, Booking, DialogueState, Offer
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.domain.symbols import COMPLETE
from askwise.util.errors import AskwiseError

MAX_MISSES = 10  # in a row, before a hand-off
MAX_EXCHANGES = 150  # so that every dialogue ends, whatever the user does
_QUESTIONS = frozenset(("check", "help", "another", "status"))
_PLEASANTRIES = frozenset(("hello", "thanks", "repeat", "yes", "no", "ok", "skip"))
_ASK_CHANGE = Act("ask_change")


def is_of_domain(domain: Domain, action: Action) -> bool:
    type, slot, value = action
    if slot is None:
        return type in ACT_TYPES[2:] or action == FOLLOW_UP
    if type == "inform":
        return slot in domain.searched or slot in (COMPLETE, domain.booking_slot)
    return slot in domain.roles and (type == "request" or (type == "confirm_question" and value is not None))


class Step:
    """Keeps nothing per dialogue, so one serves any number of them.

    With `books_by_default`, every task books unless it says otherwise.
    """

    def __init__(
        self, domain: Domain, confirmation: Confirmation | None = None, books_by_default: bool = False
    ) -> None:
        self.domain, self._books_by_default = domain, books_by_default
        self._tracker, self._confirms = Tracker(domain, confirmation), confirmation is not None
        self._checked: set[Action] = set()
        self._offers, self._answers = Offers(domain, self._tracker), Answers(domain, self._tracker)
        self._open_roles, self._errands = OpenRoles(domain, self._tracker), Errands(domain, self._offers)
        self._mask = Mask(domain, confirmation.max_prompts if confirmation else MAX_PROMPTS)
        self._longest = 2 * max(MAX_EXCHANGES, domain.max_exchanges + 1)

    def hear(
        self, state: DialogueState, act: Act, now: datetime, bookings: Bookings = NO_BOOKINGS, news: Act | None = None
    ) -> list[Act]:
        """Deal with the user's turn. Returns what the agent has to tell before it takes the initiative.

        `news` is `unavailable` if the row that the user was asked about has left the table, and `cannot_search` if
        there is no table to be had.
        """
        turn = Hearing(state, act)
        if "restart" in turn.kinds and not (state.unsettled or bookings.begun()):
            self._restart(turn)
        elif state.done:
            turn.ask(turn.prompt)
        else:
            self._errands.hear(turn, now, bookings, news)
        state.now, act = now, turn.act
        if not turn.due:
            if turn.prompt.type == "offer":
                self._offers.hear_choice(turn)
            if not any(each.type == "booked" for each in turn.told):
                self._open_roles.hear(turn)
                self._tracker.hear(turn)
                self._offers.hear(turn)
            if act.request or not _QUESTIONS.isdisjoint(turn.kinds):
                self._answers.hear(turn)
            if turn.kinds:
                self._hear_courtesies(turn)
        if bookings.ends_dialogue and state.booking:
            turn.due = GOODBYE
        self._take_stock(turn)
        state.user_act = act
        state.turns += 1
        return turn.told

    def say(self, state: DialogueState, action: Action) -> list[Act]:
        """Take the initiative. The last act is the prompt."""
        action = self.permitted(state, action)
        if state.due:
            acts = [state.due]
        elif action == HAND_OFF:
            acts = [*self._last_words(Hearing(state, Act("not_sure")), PASS_ON), PASS_ON]
        elif action == OFFER:
            acts = self._offer(state)
        elif action.value is not None:
            acts = [prompts.verify(state, action.slot or "", action.value)]
        else:
            acts = [prompts.question(self.domain, state, action.slot or "", with_examples=state.misses > 0)]
        if state.booking and acts[-1].type == "read_back":
            acts.insert(-1, prompts.about_booking("replaces", self.domain, state))
        self._note(state, acts)
        return acts

    def repeat(self, state: DialogueState, action: Action, acts: Sequence[Act]) -> None:
        """In place of `say`, for a turn that has been said already. Its acts stand even if the table has changed."""
        if not state.due and self.permitted(state, action) == OFFER:
            self._accept_doubts(state)
        self._note(state, acts)

    def permitted(self, state: DialogueState, action: Action) -> Action:
        """The action itself or, if it would break a rule, the nearest that does not."""
        if action in state.allowed:
            return action
        self.check(action)
        if not state.due and (action == HAND_OFF or self._mask.permits(state, plan_of(self.domain, state), action)):
            return action
        return OFFER if OFFER in state.allowed else state.allowed[0]

    def check(self, action: Action) -> None:
        """That it is an action of this domain at all."""
        if action in self._checked:
            return
        if not is_of_domain(self.domain, action):
            raise AskwiseError(f"The manager chose {action}, which this domain has no use for. See docs/python.md.")
        self._checked.add(action)

    def books(self, task: str) -> bool:
        return self.domain.tasks[task].books or (self._books_by_default and self.domain.tasks[task].spec.books is None)

    def _restart(self, turn: Hearing) -> None:
        """All is forgotten but a booking, which stands."""
        forget_wishes(self.domain, turn.state, keeps_identity=False)
        turn.prompt = Act("greeting")
        turn.told += [Act("restarted"), *[Act("stands")] * bool(turn.state.booking)]
        turn.advance()

    def _hear_courtesies(self, turn: Hearing) -> None:
        """It is for the user to end, so a goodbye counts only where the turn asks for nothing more."""
        state, kinds = turn.state, turn.kinds
        turn.told += [Act("unused", message=each.value or "") for each in turn.act.others if each.kind == "unused"]
        is_idle = turn.prompt.type == "ask_more" and not turn.dealt_with
        is_unclear = "yes" in kinds and state.offer.phase == "chosen" and turn.prompt.type == "read_back"
        if is_idle and turn.yes and not state.booked and "thanks" not in kinds:
            turn.dealt_with = True
        elif ("bye" in kinds and not (turn.changed or is_unclear) and (not turn.due or turn.no)) or (
            is_idle and (turn.no or "thanks" in kinds or "skip" in kinds)
        ):
            turn.due = None
            turn.ask(GOODBYE)

    def _take_stock(self, turn: Hearing) -> None:
        """Count a miss, and settle what may be pursued next."""
        state = turn.state
        if turn.progress:
            state.misses = 0
        elif "wait" in turn.kinds and not turn.dealt_with:
            turn.told.append(Act("wait"))
        else:
            state.misses += 1
            turn.told += self._trouble(turn)
        for act in turn.told:
            self._note_told(state, act)
        due = turn.due
        if (state.misses > MAX_MISSES or state.turns >= self._longest) and due is not GOODBYE:
            due = GOODBYE if state.booked else PASS_ON
        elif not due and state.lookup:
            due = lookup_prompt(self.domain, state)
        elif not due and (guessed := [name for name, role in state.roles.items() if role.guess]):
            due = prompts.check_guess(state, guessed[0])
        elif not due and (capturing := self._open_roles.prompt(state)):
            due = capturing
        elif not (due or turn.dealt_with) and state.agent_act:
            due = self._again(turn)
        elif not due:
            due = self._allow(turn)
        if due and due.type in ENDINGS:
            turn.told += self._last_words(turn, due)
        if due:
            state.due, state.allowed = due, [FOLLOW_UP]

    def _last_words(self, turn: Hearing, ending: Act) -> list[Act]:
        """So that nobody leaves in doubt about whether they have a booking."""
        state, task = turn.state, plan_of(self.domain, turn.state).task
        told = [Act("stuck")] if ending.type == "closing" and "human" not in turn.kinds else []
        if state.unsettled:
            return told + [Act("unknown")] * all(act.type != "unknown" for act in turn.told)
        if state.booking and (ending.type == "closing" or state.offer.phase != "booked"):
            return told + [Act("stands")] * all(act.type != "stands" for act in turn.told)
        is_said = state.earlier or state.lookup or any(act.type in ("cancelled", "no_booking") for act in turn.told)
        return told + [Act("not_booked")] * (not state.booking and not is_said and bool(task and self.books(task)))

    def _trouble(self, turn: Hearing) -> list[Act]:
        if turn.dealt_with or turn.told:
            return []
        if turn.yes and turn.prompt.type == "read_back":
            return [Act("one_booking")] * bool(turn.state.booking) + [Act("needs_yes")]
        if turn.prompt.rows[1:] and (turn.yes or "choose" in turn.kinds):
            return [Act("needs_choice")]
        if "silence" in turn.kinds:
            return [Act("not_heard")]
        if "question" in turn.kinds:
            return [Act("cannot_answer", task=plan_of(self.domain, turn.state).task)]
        return [] if turn.act.request or not _PLEASANTRIES.isdisjoint(turn.kinds) else [Act("not_understood")]

    def _again(self, turn: Hearing) -> Act:
        """The same prompt, with examples if the user seems lost."""
        prompt = turn.prompt
        if prompt.type == "request" and not prompt.options and "wait" not in turn.kinds:
            return prompts.question(self.domain, turn.state, prompt.request[0], with_examples=True)
        return prompt

    def _allow(self, turn: Hearing) -> Act | None:
        """Fill in `allowed`, unless only one prompt can follow."""
        state = turn.state
        plan, is_doubtful = plan_of(self.domain, state), state.has_doubts
        if state.booked and not is_doubtful:
            return ASK_MORE
        if state.offer.phase == "listed" and turn.prompt.type == "offer" and not is_doubtful:
            return turn.prompt
        state.allowed = self._mask.allowed(state, plan, search_of(self.domain, state, plan))
        return None if state.allowed else GOODBYE if state.booked else PASS_ON

    def _accept_doubts(self, state: DialogueState) -> Hearing | None:
        if not state.has_doubts:
            return None
        turn = Hearing(state, Act("inform"))
        self._tracker.accept_doubts(turn)
        self._tracker.apply_rules(turn)
        self._offers.review(turn)
        return turn

    def _offer(self, state: DialogueState) -> list[Act]:
        """List the rows, or present the one that is chosen or is all there is."""
        domain = self.domain
        if (accepted := self._accept_doubts(state)) and accepted.due:
            return [*accepted.told, accepted.due]
        if state.booked:
            return [ASK_MORE]
        plan = plan_of(domain, state)
        search = search_of(domain, state, plan)
        if accepted and OFFER not in (allowed := self._mask.allowed(state, plan, search)):
            return [prompts.question(domain, state, allowed[0].slot or "") if allowed else PASS_ON]
        assert search
        task = search.task
        if state.offer.phase != "chosen" and not search.count and not search.catalogue.search(()).count:
            return [Act("none_left"), ASK_MORE]
        if state.offer.phase != "chosen" and search.count != 1:
            no_match = Act("no_match", task=task.name, wishes=dict(search.wishes))
            from_the_top = replace(state, offer=NO_OFFER) if state.offer.passed else state
            return (
                prompts.listing(domain, state, search)
                or prompts.listing(domain, from_the_top, search)
                or [no_match, _ASK_CHANGE]
            )
        row = state.offer.rows[0] if state.offer.phase == "chosen" else int(search.rows[0])
        answers = [tell(task, row, slot) for slot in state.wanted if slot in task.spoken]
        if not self.books(task.name):
            return [prompts.about_row("found", domain, state, plan, row), *answers, ASK_MORE]
        return [*answers, prompts.about_row("read_back", domain, state, plan, row)]

    def _note(self, state: DialogueState, acts: Sequence[Act]) -> None:
        for act in acts:
            self._note_told(state, act)
        prompt = acts[-1]
        if prompt.type == "offer":
            passed = state.offer.passed if prompt.count > len(prompt.rows) else ()
            state.offer = Offer("listed", prompt.task, prompt.rows, passed)
        elif prompt.type == "read_back":
            state.offer = Offer("read_back", prompt.task, prompt.named_rows, state.offer.passed)
        elif (name := prompt.role) and not state.lookup:
            role = state.role(name)
            state.strain += prompt.type == "request" and bool(role.asked or role.evidence or role.wish.value)
            role.asked += not state.due  # the step's own questions are limited by the count of misses
        state.agent_act, state.due, state.allowed = prompt, None, []
        state.turns += 1

    def _note_told(self, state: DialogueState, act: Act) -> None:
        if act.row is None:
            return
        if act.type == "inform":
            state.told.update(act.inform)
            state.wanted = [slot for slot in state.wanted if slot not in act.inform]
        elif act.type in ("booked", "found"):
            state.offer = Offer("booked" if act.type == "booked" else "found", act.task, (act.row,), state.offer.passed)
            if act.type == "booked" and (state.booking or ())[:3] != (act.task, act.row, act.inform):  # in replay
                state.booking = Booking(act.task or "", act.row, act.inform)
