"""The one step. The simulator, the planner, Gymnasium, a chat, the server and replay all go through it.

    turn = step.hear(state, meanings, facts)
    if turn.request:                                    # to book, cancel or find a booking
        step.report(turn, perform(turn.request))
    action = manager.choose([state])[0]                 # among `state.allowed`
    acts = [*turn.told, *step.say(state, action)]

It does no I/O, and nothing else changes a state.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from askwise.confirm.capture import Dictation
from askwise.dialogue import prompts
from askwise.dialogue.acts import ACT_TYPES, FOLLOW_UP, HAND_OFF, OFFER, OFFERS, Act, Action, Meaning
from askwise.dialogue.agent_acts import (
    ASK_MORE,
    ENDINGS,
    GOODBYE,
    NO_PROMPT,
    PASS_ON,
    AboutTask,
    AgentAct,
    Check,
    Inform,
    Listing,
    Question,
    Remark,
    Summary,
    has_type,
)
from askwise.dialogue.alternatives import Alternatives
from askwise.dialogue.answers import Answers
from askwise.dialogue.asides import answer_asides
from askwise.dialogue.booking_requests import BookingRequests
from askwise.dialogue.carry_over import CarryOver
from askwise.dialogue.confirmation import MAX_PROMPTS, Doubts, Policies
from askwise.dialogue.frames import Tasks, forget_wishes
from askwise.dialogue.lookup import Lookups
from askwise.dialogue.mask import Mask
from askwise.dialogue.meanings import to_act
from askwise.dialogue.notes import hear_notes
from askwise.dialogue.offering import Offering
from askwise.dialogue.offers import Offers
from askwise.dialogue.open_checks import OpenChecks
from askwise.dialogue.open_roles import OpenRoles
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import Booking, DialogueState, Frame, Offer
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.dialogue.world import Facts, Outcome
from askwise.domain.domain import Domain
from askwise.util.errors import AskwiseError

MAX_MISSES = 10  # in a row, before a hand-off
MAX_EXCHANGES = 300  # so that every dialogue ends, whatever the user does
_QUESTIONS = frozenset(("check", "help", "another", "status", "repeat"))
_PLEASANTRIES = frozenset(("hello", "thanks", "repeat", "yes", "no", "ok", "skip"))


def is_of_domain(domain: Domain, action: Action) -> bool:
    type, slot, _ = action
    if slot is None:
        return type in ACT_TYPES[2:] or action == FOLLOW_UP
    if action.is_offer:
        return action in OFFERS
    if type == "inform":
        return slot in domain.searched or slot == domain.booking_slot
    return slot in domain.roles and action.is_question


class Step:
    """Keeps nothing per dialogue, so one serves any number of them.

    `dictation` reads spelled-out values in the user's language. With `books_by_default`, every task books unless it
    says otherwise.
    """

    def __init__(
        self,
        domain: Domain,
        dictation: Dictation,
        policies: Policies | None = None,
        books_by_default: bool = False,
    ) -> None:
        self.domain, self._books_by_default, self._confirms = domain, books_by_default, policies is not None
        self.doubts = Doubts(domain, dictation, policies)
        self._tracker = Tracker(domain, self.doubts, policies is None or policies.context)
        self._open_roles, self._lookups = OpenRoles(domain, self.doubts, self._tracker), Lookups(domain, self.doubts)
        self._offers, self._answers = Offers(domain, self._tracker), Answers(domain, self._tracker)
        self._checks, self._alternatives = OpenChecks(domain, self._tracker), Alternatives(domain, self._tracker)
        self._booking_requests = BookingRequests(domain, self._offers, self._lookups)
        self._tasks, self._carry_over = (
            Tasks(domain, self._tracker) if len(domain.tasks) > 1 else None,
            CarryOver(domain, self._tracker),
        )
        self._mask = Mask(domain, policies.max_prompts if policies else MAX_PROMPTS)
        self._offering = Offering(domain, self._tracker, self._tasks, self._offers, self._mask, self.books)
        self._longest, self._checked = 2 * max(MAX_EXCHANGES, domain.max_exchanges + 1), set[Action]()

    def hear(self, state: DialogueState, meanings: Iterable[Meaning], facts: Facts) -> UserTurn:
        """Deal with the user's turn. If the result has a `request`, perform that and `report` how it came out."""
        return self.hear_act(state, to_act(meanings, state.prompted), facts)

    def hear_act(self, state: DialogueState, act: Act, facts: Facts) -> UserTurn:
        """As `hear`, for meanings that are already grouped by slot, as they are in an act of the papers."""
        turn = UserTurn(state, act, facts)
        state.now, state.vacancies, state.can_hand_off = facts.now, facts.vacancies, facts.can_hand_off
        if "restart" in turn.kinds and not (state.unsettled or facts.begun):
            self._restart(turn)
        elif state.done:
            turn.ask(turn.prompt)
        elif not self._booking_requests.hear_news(turn):
            if self._tasks and facts.has_rows and not state.lookup:
                self._tasks.follow(turn)
            self._booking_requests.hear(turn)
        if turn.request is None:
            self._hear_the_rest(turn)
        return turn

    def report(self, turn: UserTurn, outcome: Outcome) -> None:
        """Finish a turn with the outcome of its request."""
        assert turn.request
        self._booking_requests.report(turn, turn.request, outcome)
        self._hear_the_rest(turn)

    def say(self, state: DialogueState, action: Action) -> list[AgentAct]:
        """Take the initiative. The last act is the prompt."""
        action = self.permitted(state, action)
        acts: list[AgentAct]
        if state.due:
            acts = [state.due]
        elif action == HAND_OFF:
            acts = [*self._last_words(UserTurn.silent(state), PASS_ON), PASS_ON]
        elif action.is_offer:
            acts = self._offering.offer(state, int(action.value or prompts.MAX_ROWS))
        elif action.type == "multiple_choice" and (two := self.doubts.two_likeliest(state, action.slot or "")):
            acts = [Question("select", action.slot or "", two)]
        elif action.value is not None:
            acts = [prompts.verify(state, action.slot or "", action.value)]
        else:
            acts = [prompts.question(self.domain, state, action.slot or "", with_examples=state.misses > 0)]
        if state.booking and acts[-1].type == "read_back":
            acts.insert(-1, prompts.about_booking("replaces", self.domain, state.booking))
        elif state.set_aside and acts[-1].type == "ask_more" and state.agent_act != ASK_MORE:
            acts[-1:-1] = self._unfinished(state.set_aside)
        elif acts[-1].type == "closing" and not state.can_hand_off:
            acts.insert(-1, Remark("nobody"))
        self._note(state, acts)
        return acts

    def repeat(self, state: DialogueState, action: Action, acts: Sequence[AgentAct]) -> None:
        """In place of `say`, for a turn that has been said already. Its acts stand even if the table has changed."""
        if not state.due and self.permitted(state, action).is_offer:
            self._offering.accept_doubts(state)
        self._note(state, acts)

    def permitted(self, state: DialogueState, action: Action) -> Action:
        """The action itself or, if it would break a rule, the nearest that does not."""
        if action in state.allowed or (action in OFFERS and OFFER in state.allowed):
            return action
        self.check(action)
        if not state.due and (action == HAND_OFF or self._mask.permits(state, plan_of(self.domain, state), action)):
            return action
        return OFFER if OFFER in state.allowed else state.allowed[0]

    def check(self, action: Action) -> None:
        """Refuse an action that this domain has no use for at all."""
        if action in self._checked:
            return
        if not is_of_domain(self.domain, action):
            raise AskwiseError(f"The manager chose {action}, which this domain has no use for. See docs/python.md.")
        self._checked.add(action)

    def books(self, task: str) -> bool:
        return self.domain.tasks[task].books or (self._books_by_default and self.domain.tasks[task].spec.books is None)

    def _hear_the_rest(self, turn: UserTurn) -> None:
        """Choices, values, questions and remarks, in that order. Then settle what may be pursued next."""
        if not turn.due:
            if turn.prompt.type == "offer":
                self._offers.hear_choice(turn)
            if not (turn.request and has_type(turn.told, "booked")):
                self._hear_values(turn)
                self._offers.hear(turn)
            if turn.act.request or not _QUESTIONS.isdisjoint(turn.kinds):
                self._answers.hear(turn)
            if turn.kinds:
                self._hear_remarks(turn)
        if turn.notes:
            hear_notes(turn)
        if turn.asides:
            answer_asides(self.domain, turn)
        if isinstance(turn.prompt, Check):
            self._checks.count_ignored(turn, turn.prompt)
        if turn.facts.ends_with_booking and turn.state.booking:
            turn.due = GOODBYE
        self._take_stock(turn)
        turn.state.user_act = turn.act
        turn.state.turns += 1

    def _hear_values(self, turn: UserTurn) -> None:
        if self._tasks:
            self._tasks.keep_to_task(turn)
        if turn.state.is_moving:
            self._offers.hear_move(turn)
        if turn.state.held or turn.act.doubted or turn.act.alternatives:
            self._checks.hear(turn)
        self._open_roles.hear(turn)
        self._tracker.hear(turn)
        if turn.state.alternatives or turn.act.alternatives:
            self._alternatives.hear(turn)
        if turn.changed and (turn.act.inform or turn.act.refuse):
            self._tracker.echo(turn)
        if self._tasks:
            self._tasks.review(turn)
        if "same" in turn.kinds or "during" in turn.kinds:
            self._carry_over.hear(turn)

    def _restart(self, turn: UserTurn) -> None:
        """All is forgotten but the bookings, which stand."""
        state = turn.state
        forget_wishes(self.domain, state, keeps_identity=False)
        state.set_aside = tuple(frame for frame in state.set_aside if frame.booking)
        turn.prompt = NO_PROMPT
        turn.tell(Remark("restarted"))
        if state.booking or state.earlier:
            turn.tell(Remark("stands"))
        turn.advance()

    def _hear_remarks(self, turn: UserTurn) -> None:
        """It is for the user to end, so a goodbye counts only where the turn asks for nothing more."""
        state, kinds = turn.state, turn.kinds
        if "unused" in kinds:
            turn.tell(*(Remark("unused", each.value or "") for each in turn.act.others if each.kind == "unused"))
        if "zone" in kinds:
            turn.tell_aside(Remark("local_time"))
        is_idle = turn.prompt.type == "ask_more" and not (turn.dealt_with or turn.asides or turn.notes)
        is_unclear = "yes" in kinds and state.offer.phase == "chosen" and turn.prompt.type == "read_back"
        says_bye = "bye" in kinds and not (turn.changed or turn.notes or is_unclear) and (not turn.due or turn.no)
        if is_idle and turn.yes and not state.booked and "thanks" not in kinds:
            turn.dealt_with = True
        elif says_bye or (is_idle and (turn.no or "thanks" in kinds or "skip" in kinds)):
            turn.due = None
            turn.ask(GOODBYE)

    def _take_stock(self, turn: UserTurn) -> None:
        """Count a miss, and settle what may be pursued next."""
        state = turn.state
        if turn.progress:
            state.misses = 0
        elif "wait" in turn.kinds and not turn.dealt_with:
            turn.tell(Remark("wait"))
        else:
            state.misses += 1
            turn.tell(*self._trouble(turn))
        for act in turn.told:
            self._note_told(state, act)
        if due := self._due(turn):
            if due.type in ENDINGS:
                turn.tell(*self._last_words(turn, due))
            state.due, state.allowed = due, [FOLLOW_UP]

    def _due(self, turn: UserTurn) -> AgentAct | None:
        """The prompt, if only one can follow. Otherwise this fills in `allowed`, for the manager to choose among."""
        domain, state = self.domain, turn.state
        if (state.misses > MAX_MISSES or state.turns >= self._longest) and turn.due is not GOODBYE:
            return GOODBYE if state.booked else PASS_ON
        if turn.due:
            return turn.due
        if state.lookup:
            return self._lookups.prompt(state, state.lookup)
        plan, has_doubts = plan_of(domain, state), state.has_doubts
        if (has_doubts or state.held) and (doubt := prompts.unavoidable_doubt(domain, state, plan)):
            return doubt
        if not turn.dealt_with and state.agent_act:
            return self._again(turn)
        if state.booked and not has_doubts:
            return ASK_MORE
        if state.offer.phase == "listed" and turn.prompt.type == "offer" and not has_doubts:
            return self._again(turn)
        state.allowed = self._mask.allowed(state, plan)
        return None if state.allowed else GOODBYE if state.booked else PASS_ON

    def _again(self, turn: UserTurn) -> AgentAct:
        """The same prompt, with examples if the user seems lost."""
        prompt, kinds = turn.prompt, turn.kinds
        is_busy = "wait" in kinds or turn.asides or turn.notes
        if isinstance(prompt, Question) and prompt.type == "request" and not (prompt.options or is_busy):
            return prompts.question(self.domain, turn.state, prompt.role, with_examples=True)
        if isinstance(prompt, Summary) and prompt.type == "read_back":
            return replace(prompt, notes=turn.state.notes)
        is_lost = not {"repeat", "silence", "early"}.isdisjoint(kinds) or turn.state.misses > 1
        return prompts.again(prompt, was_heard=not is_lost)

    def _trouble(self, turn: UserTurn) -> list[AgentAct]:
        """Why a turn has led nowhere, unless the user has been told."""
        if turn.dealt_with or turn.told:
            return []
        if "early" in turn.kinds:
            return [Remark("too_early")]
        if turn.yes and turn.prompt.type == "read_back":
            return [Remark("one_booking"), Remark("needs_yes")] if turn.state.booking else [Remark("needs_yes")]
        if turn.prompt.rows[1:] and (turn.yes or "choose" in turn.kinds):
            return [Remark("needs_choice")]
        if "silence" in turn.kinds:
            return [Remark("not_heard")]
        return [] if turn.act.request or not _PLEASANTRIES.isdisjoint(turn.kinds) else [Remark("not_understood")]

    def _last_words(self, turn: UserTurn, ending: AgentAct) -> list[AgentAct]:
        """What has to be said so that nobody leaves in doubt about whether they have a booking."""
        state, told = turn.state, list[AgentAct]()
        if ending.type == "closing" and "human" not in turn.kinds:
            told.append(Remark("stuck"))
        if state.unsettled:
            return told if has_type(turn.told, "unknown") else [*told, Remark("unknown")]
        is_changing = state.booking and (ending.type == "closing" or state.offer.phase != "booked")
        if is_changing and not has_type(turn.told, "stands"):
            told.append(Remark("stands"))
        if state.lookup or has_type(turn.told, "cancelled", "no_booking"):
            return told
        unfinished = self._unfinished(state.frames)
        if unfinished and not (state.booking or state.earlier):
            return [*told, Remark("not_booked")]
        return [*told, *unfinished] if self._tasks else told

    def _unfinished(self, frames: Sequence[Frame]) -> list[AgentAct]:
        """An act for each task that the user has begun to book, and has no booking of."""
        tasks = dict.fromkeys(plan_of(self.domain, frame).task for frame in frames if not frame.booking)
        return [AboutTask("unfinished", task) for task in tasks if task and self.books(task)]

    def _note(self, state: DialogueState, acts: Sequence[AgentAct]) -> None:
        """Bring the state up to date with what the agent has said."""
        for act in acts:
            self._note_told(state, act)
        prompt = acts[-1]
        if isinstance(prompt, Listing):
            if prompt.rows != state.offer.rows or state.offer.phase != "listed":
                state.offer = Offer(
                    "listed", prompt.rows, state.offer.passed if prompt.count > len(prompt.rows) else ()
                )
        elif prompt.type == "read_back":
            rows = state.offer.rows if state.offer.rows == prompt.named_rows else prompt.named_rows
            state.offer = Offer("read_back", rows, state.offer.passed)
        elif (name := prompt.role) and not state.lookup:
            role = state.role(name)
            state.repeats += prompt.type == "request" and bool(role.asked or role.evidence or role.wish.value)
            role.asked += not state.due  # the step's own questions are limited by the count of misses
        state.agent_act, state.due, state.allowed = prompt, None, []
        state.turns += 1

    def _note_told(self, state: DialogueState, act: AgentAct) -> None:
        if act.row is None:
            return
        if isinstance(act, Inform):
            state.told.update(act.values)
            state.wanted = [slot for slot in state.wanted if slot not in act.values]
        elif isinstance(act, Summary) and act.type in ("booked", "found"):
            state.offer = Offer("booked" if act.type == "booked" else "found", (act.row,), state.offer.passed)
            state.finished = state.finished or state.turns
            booking = state.booking
            if act.type == "booked" and not (booking and (booking.option, booking.values) == (act.row, act.values)):
                # This happens in replay, on a table that no longer has the row.
                state.booking = Booking(act.row, act.values, notes=act.notes, total=act.total)
