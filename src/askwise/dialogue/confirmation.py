"""The tracker's layer in which a value is evidence until its concept's policy submits it (Varges et al., section 3)."""

from collections.abc import Mapping
from dataclasses import dataclass

from askwise.confirm import ConceptPolicy, Decision
from askwise.confirm.thresholds import Thresholds
from askwise.dialogue.acts import Act
from askwise.dialogue.state import Role
from askwise.domain.domain import Domain
from askwise.domain.symbols import NO, YES
from askwise.nlu.word_model import WordModel

MAX_PROMPTS = 10  # for one role, unless the agent has a limit of its own
ACCEPTABLE = 0.5  # an offer takes a value in doubt that is this likely
ANSWERS = {"confirm_answer": YES, "deny": NO}
_UNMODELLED = Thresholds()


def verified(act: Act | None) -> tuple[str, str] | None:
    """The role and the value that an act of the agent puts to the user."""
    return next(iter(act.inform.items())) if act and act.type == "confirm_question" and act.inform else None


def is_acceptable(doubt: Decision) -> bool:
    return doubt.value is not None and (doubt.probability or 0) >= ACCEPTABLE


@dataclass(frozen=True)
class Confirmation:
    policies: Mapping[str, ConceptPolicy]  # by concept
    context: bool = True  # whether understanding tells which role a value is for, or only which concept
    max_prompts: int = MAX_PROMPTS
    words: WordModel | None = None  # if the policies were fitted to the readings of one

    def decide(self, domain: Domain, slot: str, role: Role) -> Decision:
        """A concept's policy knows only its own values. Any other, such as a time that no row has, gets thresholds."""
        concept = domain.concept_of.get(slot)
        latest = role.evidence[-1]
        value = latest.verifying if latest.heard in (YES, NO) else latest.heard
        is_modelled = concept is not None and domain.spelling(concept, value or "") is not None
        return (self.policies[concept] if concept and is_modelled else _UNMODELLED).decide(role.evidence)
