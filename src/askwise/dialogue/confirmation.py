"""The tracker's layer that runs a concept policy for each role in turn (Varges et al., section 3)."""

from collections.abc import Mapping
from dataclasses import dataclass

from askwise.confirm import ConceptPolicy, Decision, Observation, Runners
from askwise.dialogue.acts import Act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, NO, YES

ACCEPTABLE = 0.5
ANSWERS = {"confirm_answer": YES, "deny": NO}


def verified(act: Act | None) -> tuple[str, str] | None:
    """The role and the value that an act of the agent puts to the user."""
    return next(iter(act.inform.items())) if act and act.type == "confirm_question" and act.inform else None


def accept_doubts(state: DialogueState) -> None:
    """To book is to take each value in doubt that is more likely than not."""
    for role, doubt in list(state.doubts.items()):
        if doubt.value and (doubt.probability or 0) >= ACCEPTABLE and (role, doubt.value) not in state.refused:
            state.known[role] = doubt.value
            del state.doubts[role]


@dataclass(frozen=True)
class Confirmation:
    """Values become evidence, and reach `known` only when their concept's policy submits them."""

    policies: Mapping[str, ConceptPolicy]  # by concept
    context: bool  # whether understanding tells which role a value is for, or only which concept
    max_prompts: int  # for one role, before giving up
    # If not in order, every role that has evidence is settled or in doubt, and the manager picks among them.
    in_order: bool = True

    def hear_answer(self, state: DialogueState, act: Act) -> None:
        if (question := verified(state.agent_act)) and act.type in ANSWERS:
            role, value = question
            state.doubts.pop(role, None)
            state.strain += act.type == "deny" or any(each.verifying == value for each in state.evidence.get(role, ()))
            state.evidence.setdefault(role, []).append(Observation(ANSWERS[act.type], act.type_confidence, value))

    def hear_value(self, state: DialogueState, role: str, value: str, confidence: float, runners: Runners) -> None:
        """A value that contradicts a submitted one reopens its role."""
        question, reopens = verified(state.agent_act), state.known.get(role, value) != value
        verifying = question[1] if question and question[0] == role else None
        unprompted = verifying is None and not (state.agent_act and role in state.agent_act.request)
        state.evidence.setdefault(role, []).append(
            Observation(value, confidence, verifying, reopens, unprompted, runners)
        )
        state.doubts.pop(role, None)
        if reopens:
            del state.known[role]
            state.booked &= self.in_order  # in order, the role is settled again before anything else is said

    def hold(self, state: DialogueState, concept: str, place: int, value: str, confidence: float) -> None:
        """Keep an over-answer for the concept's next role, or with `place` 1 for the one after, and so on."""
        held = state.held.setdefault(concept, [])
        if place >= len(held):
            held.append([])
        held[place].append(Observation(value, confidence, unprompted=True))

    def settle(self, state: DialogueState, domain: Domain) -> None:
        """Submit silently, role after role, until a policy wants to speak or no role is left."""
        for role in domain.graph.plan(state.known, state.evidence).roles:
            if role in state.known or not state.needs(role, domain.roles[role].optional):
                continue
            if not self.in_order and (role in state.doubts or not state.evidence.get(role)):
                continue
            concept = domain.concept_of[role]
            if state.held.get(concept) and role not in state.asked:
                state.evidence[role] = state.held[concept].pop(0) + state.evidence.get(role, [])
            decision = self.policies[concept].decide(state.evidence.get(role, ()))
            if decision.value == ANY and not domain.roles[role].optional:  # only another role of the concept allows it
                decision = Decision("ask")
            if decision.action != "submit" or decision.value is None:
                if not self.in_order:
                    state.doubts[role] = decision
                    if (decision.probability or 1) >= ACCEPTABLE and decision.value not in (
                        ANY,
                        state.booked_with.get(role),
                    ):
                        state.booked = False
                    continue
                if state.asked.get(role, 0) >= self.max_prompts:
                    decision = Decision("give_up", decision.value)
                state.active, state.decision = role, decision
                return
            state.known[role] = decision.value
            if state.booked_with.get(role) != decision.value:
                state.booked, state.complaints = False, 0
            if role in state.wanted:
                state.wanted.remove(role)
            if role in domain.graph.deciding:  # the way ahead may have changed
                self.settle(state, domain)
                return
        state.active = state.decision = None
