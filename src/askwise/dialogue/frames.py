"""A frame for each task. This file alone moves between them, so the rest of the step sees only the task in hand."""

from copy import deepcopy
from dataclasses import replace

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import AboutSlot, AboutTask
from askwise.dialogue.meanings import alternatives_for
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import NO_OFFER, NO_ROLE, Booking, DialogueState, Frame, Offer, Role
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.wishes import exactly

SURE = 0.8  # the least confidence in a value that turns to another task without naming it


def frame_of(booking: Booking, finished: int) -> Frame:
    """The frame of a booking as it stands, whose values are the user's wishes."""
    roles = {name: Role(exactly(value)) for name, value in booking.values.items()}
    return Frame(
        roles, offer=Offer("booked", (booking.option,)), booking=booking, finished=finished, notes=booking.notes
    )


def take_up(state: DialogueState, booking: Booking) -> None:
    """The task in hand becomes this booking, whatever was being wished for."""
    state.swap_frame(replace(frame_of(booking, state.finished or state.turns), wanted=state.wanted, told=state.told))
    state.gone = tuple(each for each in state.gone if each.key != booking.option.key)


def forget_wishes(domain: Domain, state: DialogueState, keeps_identity: bool) -> Frame:
    """With `keeps_identity`, a name, a phone number and an address need not be given again. A booking stands.

    Returns the frame as it was.
    """
    roles = _identity(domain, state) if keeps_identity else {}
    finished, notes = (state.finished, state.booking.notes) if state.booking else (0, ())
    state.agent_act, state.lookup, state.called_off = None, None, None
    return state.swap_frame(Frame(roles, booking=state.booking, finished=finished, notes=notes))


def said_anew(offer: Offer) -> Offer:
    """An offer that the user's next answer will not be about, so that a list or a read-back has to be said again."""
    if offer.phase == "listed":
        return NO_OFFER
    return offer._replace(phase="chosen") if offer.phase == "read_back" else offer


def begin_frame(domain: Domain, state: DialogueState) -> None:
    """Set the task in hand aside, and begin another for the same person."""
    switch_to(domain, state, Frame(_identity(domain, state)))
    state.lookup = None


def switch_to(domain: Domain, state: DialogueState, frame: Frame) -> None:
    """Take a frame in hand. The one that is left is kept if it has come as far as a task, beyond doubt."""
    left = state.swap_frame(frame)
    left.offer = said_anew(left.offer)
    state.set_aside = tuple(each for each in state.set_aside if each is not frame)
    if left.has_result or (len(domain.tasks) > 1 and plan_of(domain, left).task and not left.tentative):
        state.set_aside += (left,)
    state.agent_act = None


def turn_to_booking(domain: Domain, turn: UserTurn, place: str | None) -> None:
    """Take up one of the other bookings, by its place from 1. With none in hand, the latest will do.

    A turn that names a task is about no booking of another.
    """
    state = turn.state
    booked = enumerate((each for each in state.set_aside if each.booking), 1)
    places = {str(n): each for n, each in booked if each.booking and turn.task in (None, each.booking.task)}
    chosen = places.get(place or "") or (None if state.booking else next(reversed(places.values()), None))
    if chosen and chosen.booking:
        switch_to(domain, state, chosen)
        take_up(state, chosen.booking)
        turn.hear_instead(turn.act)


def _identity(domain: Domain, state: DialogueState) -> dict[str, Role]:
    own = [name for name, type in domain.open_types.items() if type.name in ("name", "phone", "email")]
    return {name: deepcopy(role) for name, role in state.roles.items() if name in own and role.wish.value}


def _is_copy(state: DialogueState) -> bool:
    """Whether the frame in hand is a tentative copy of an unfinished one, and may yet take its place."""
    return state.tentative and not state.set_aside[-1].has_result


class Tasks:
    """Finds which task a turn is about, in a domain that has several."""

    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker
        self._deciding = {name: role for role in domain.graph.deciding for name in (role, domain.concept_of[role])}

    def follow(self, turn: UserTurn) -> None:
        """Take the frame in hand that the turn is about, before any of its values is heard."""
        domain, state = self._domain, turn.state
        if not turn.act.inform:
            return
        current = plan_of(domain, state).task
        turn.task = wanted = self._named(turn) or self._implied(turn, current)
        if wanted in (None, current):
            return
        earlier = next((each for each in reversed(state.set_aside) if plan_of(domain, each).task == wanted), None)
        is_correction = turn.no and not state.has_result
        if earlier is None and (current is None or (is_correction and not state.offer.rows)):
            return  # the frame in hand was about this task all along
        is_denied = turn.no or (state.user_act is not None and state.user_act.type == "deny")
        if is_denied and _is_copy(state) and earlier is state.set_aside[-1]:
            return  # the user never left that task, and `review` gives it what has been said since
        if state.offer.phase in ("chosen", "read_back") and not state.booking and not is_correction:
            turn.tell(AboutTask("unfinished", current))
        if earlier:
            self._resume(turn, earlier, wanted)
        elif is_correction:
            switch_to(domain, state, Frame(deepcopy(state.roles), notes=state.notes))
            turn.hear_instead(turn.act)
        else:
            self._begin(turn)
        turn.advance()

    def review(self, turn: UserTurn) -> None:
        """Bring the frames into line with the task that the wishes in hand now lead to."""
        state = turn.state
        if state.tentative:
            self._settle(turn)
        if state.booking and plan_of(self._domain, state).task not in (None, state.booking.task):
            state.set_aside += (frame_of(state.booking, state.finished),)
            state.booking, state.offer, state.finished, state.notes = None, NO_OFFER, 0, ()

    def keep_to_task(self, turn: UserTurn) -> None:
        """With several frames, a value for another task's role goes to a like role of this task, or nowhere."""
        act, state = turn.act, turn.state
        if not (state.set_aside and act.inform) or _is_copy(state):
            return
        if not (task := turn.task or plan_of(self._domain, state).task):
            return
        own = {slot: self._own_role(slot, task, turn) for slot in act.inform}
        if all(slot == role for slot, role in own.items()):
            return
        turn.tell(*(AboutSlot("not_for_task", slot) for slot, role in own.items() if role is None))
        turn.dealt_with = True
        by_slot = {name: getattr(act, name) or {} for name in ("inform", "confidence", "runners", "wishes")}
        moved = {name: {own[s]: each[s] for s in each if own.get(s)} for name, each in by_slot.items()}
        turn.act = replace(
            act,
            **moved,  # type: ignore[arg-type]
            doubted=tuple(own.get(slot) or slot for slot in act.doubted),
            alternatives=alternatives_for(act, own),
        )

    def _resume(self, turn: UserTurn, frame: Frame, task: str | None) -> None:
        act = turn.act
        switch_to(self._domain, turn.state, frame)
        turn.tell(AboutTask("resumed", task))
        only_names_it = self._deciding.keys() >= {*act.inform} and self._domain.roles.keys() >= {*act.request}
        if frame.booking and not act.others and only_names_it:  # or asks for what its summary says anyway
            act = replace(act, request=(), others=(Meaning("status"),))
        turn.hear_instead(act)

    def _begin(self, turn: UserTurn) -> None:
        """Turn to a task that has no frame yet.

        If its name may have been misheard, an unfinished task goes on in a copy, which can become either task.
        """
        domain, state, act = self._domain, turn.state, turn.act
        naming = {self._deciding[slot]: slot for slot in act.inform if slot in self._deciding}
        if state.has_result:
            begin_frame(domain, state)
            state.tentative = True
            turn.hear_instead(act)
        elif all(self._tracker.would_replace(turn, role, slot) for role, slot in naming.items()):
            known = [*state.known]
            begin_frame(domain, state)
            self._assume_same(turn, known)
        else:
            copy = Frame(deepcopy(state.roles), alternatives=state.alternatives, held=state.held, tentative=True)
            switch_to(domain, state, copy)
            if not turn.prompt.role:  # the copy has nothing on offer
                turn.hear_instead(act)

    def _settle(self, turn: UserTurn) -> None:
        """Once its task is known, a tentative frame goes back into the one that was left, or parts from it."""
        domain, state = self._domain, turn.state
        task, left = plan_of(domain, state).task, state.set_aside[-1]
        if task is None or any(state.roles.get(role, NO_ROLE).pending for role in domain.graph.deciding):
            return
        if task == plan_of(domain, left).task:
            if _is_copy(state):
                left.roles, left.alternatives, left.held = state.roles, state.alternatives, state.held
                left.offer, left.notes = NO_OFFER, left.notes + state.notes
            switch_to(domain, state, left)
        elif _is_copy(state):
            since = {name: role for name, role in state.roles.items() if role != left.roles.get(name)}
            state.roles = _identity(domain, state) | since
            state.alternatives = tuple(each for each in state.alternatives if each not in left.alternatives)
            state.held = tuple(each for each in state.held if each not in left.held)
            self._assume_same(turn, [role for role in left.known if role not in since])
        state.tentative = False

    def _assume_same(self, turn: UserTurn, roles: list[str]) -> None:
        """Whoever breaks off a task is likely to mean the same town, or the same day."""
        same = [Meaning("same", role) for role in roles if role not in self._domain.open_types]
        turn.hear_instead(replace(turn.act, others=(*turn.act.others, *same)))

    def _named(self, turn: UserTurn) -> str | None:
        """The task that the turn's values lead to through the graph, if it has any that decide."""
        given = {self._deciding[slot]: value for slot, value in turn.act.inform.items() if slot in self._deciding}
        return self._domain.graph.plan(turn.state.known | given).task if given else None

    def _implied(self, turn: UserTurn, current: str | None) -> str | None:
        """Takes "Thai" to be about dinner, if no other task has a use for it.

        A domain's own graph decides by itself until the task in hand has a result. A number or a date is too easily
        given for the wrong role, so it leaves a task only then, and only in a question about what there is.
        """
        domain, act, is_finished = self._domain, turn.act, turn.state.has_result
        deciding = domain.graph.deciding
        chooser = domain.spec.chooser or (deciding[0] if is_finished and len(deciding) == 1 else None)
        if not chooser or chooser in act.inform:
            return None
        is_browsing = is_finished and "help" in turn.kinds
        confidence = {slot: (act.confidence or {}).get(slot, 1) for slot in act.inform}
        telling = [
            slot
            for slot in act.inform
            if slot in domain.tasks_of and slot not in domain.open_types and slot not in act.doubted
            if current is None or ((is_browsing or slot not in domain.types) and confidence[slot] >= SURE)
        ]
        if not telling or len(tasks := set.intersection(*(domain.tasks_of[slot] for slot in telling))) != 1:
            return None
        if (task := tasks.pop()) != current:
            leading = [each for each in domain.values_of(chooser) if domain.graph.plan({chooser: each}).task == task]
            if not leading:
                return None
            confidence[chooser] = max(confidence[slot] for slot in telling)
            turn.act = replace(act, inform={chooser: leading[0]} | act.inform, confidence=confidence)
        return task

    def _own_role(self, slot: str, task: str, turn: UserTurn) -> str | None:
        """The slot itself if the task has a use for it, or else its one free role of the same concept or type."""
        domain = self._domain
        if task in domain.tasks_of.get(slot, (task,)):
            return slot
        concept = domain.concept_of.get(slot)
        is_moment = domain.types.get(slot) in ("date", "time")
        alike = [
            role
            for role in domain.roles
            if task in domain.tasks_of[role] and role not in turn.act.inform
            if domain.concept_of[role] == concept or (is_moment and domain.types.get(role) == domain.types[slot])
        ]
        return alike[0] if len(alike) == 1 else None
