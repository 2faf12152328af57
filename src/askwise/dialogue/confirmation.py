"""The one way to doubt a value: evidence goes in, and a decision comes out (Varges et al., section 3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from askwise.confirm import ConceptPolicy, Decision, Observation
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.capture import Capture, Dictation
from askwise.confirm.observation_model import ObservationModel
from askwise.confirm.thresholds import Thresholds
from askwise.dialogue.agent_acts import AgentAct, Check
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.wish_model import WishModel
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, NO, YES

MAX_PROMPTS = 10  # for one role, unless the agent has a limit of its own
ACCEPTABLE = 0.5  # an offer takes a value in doubt that is this likely
ANSWERS = {"confirm_answer": YES, "deny": NO}
_UNMODELLED = Thresholds()


def verified(act: AgentAct | None) -> tuple[str, str] | None:
    """The role and the value that an act of the agent puts to the user."""
    return next(iter(act.inform.items()), None) if isinstance(act, Check) else None


def is_acceptable(doubt: Decision) -> bool:
    return doubt.value is not None and (doubt.probability or 0) >= ACCEPTABLE


@dataclass(frozen=True)
class Policies:
    """What an agent has been given, or has learned, for doubting what it hears."""

    policies: Mapping[str, ConceptPolicy]  # by concept
    context: bool = True  # whether understanding tells which role a value is for, or only which concept
    max_prompts: int = MAX_PROMPTS
    wishes: WishModel = field(default_factory=WishModel, kw_only=True)

    @property
    def models(self) -> dict[str, ObservationModel]:
        """Those of the policies that hold a belief."""
        return {concept: each.model for concept, each in self.policies.items() if isinstance(each, BeliefPolicy)}


class Doubts:
    """Decides for any slot, typed or spoken, whether to submit its value, verify it, or ask again."""

    def __init__(self, domain: Domain, dictation: Dictation, policies: Policies | None) -> None:
        self._domain, self.policies = domain, policies
        self.captures = {role: Capture(type, dictation) for role, type in domain.open_types.items()}

    def decide(self, slot: str, evidence: Sequence[Observation]) -> Decision:
        latest = evidence[-1]
        if slot in self.captures:
            return self.captures[slot].decide(evidence)
        if latest.unsure:  # no policy knows of this doubt, which is the understander's and not the recogniser's
            return Decision("verify", latest.heard)
        value = latest.verifying if latest.is_answer else latest.heard
        if self.policies is None:  # such an agent believes what it heard last
            return Decision("ask") if latest.heard == NO else Decision("submit", value)
        # A concept's policy knows only its own values. Any other, such as a time that no row has, gets thresholds.
        concept = self._domain.concept_of.get(slot)
        if concept is None or self._domain.spelling(concept, value or "") is None:
            return _UNMODELLED.decide(evidence)
        return self.policies.policies[concept].decide(evidence)

    def two_likeliest(self, state: DialogueState, role: str) -> tuple[str, ...]:
        """Nothing, unless the role has a belief in which two values stand out."""
        policy = self.policies and self.policies.policies.get(self._domain.concept_of[role])
        evidence = state.roles.get(role, NO_ROLE).evidence
        likeliest = policy.model.likeliest(evidence) if evidence and isinstance(policy, BeliefPolicy) else {}
        two = tuple(value for value in likeliest if value != ANY)[:2]
        return two if len(two) == 2 else ()
