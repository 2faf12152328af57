"""Errors between what the user says and what the agent hears. The user never learns of them."""

from random import Random

from askwise.dialogue.acts import ACT_TYPES, Act
from askwise.domain.domain import Domain


class Channel:
    """The benchmark's slot and intent noise."""

    def __init__(self, domain: Domain) -> None:
        self._spec = domain.spec.simulation.channel
        self._values = domain.values
        self.noisy = bool(self._spec.error_rate or self._spec.intent_error_rate)

    def hear(self, act: Act, rng: Random) -> Act:
        if not self.noisy:
            return act
        inform = {}
        for role, value in act.inform.items():
            inform.update(self._damage(role, rng) if rng.random() < self._spec.error_rate else {role: value})
        kind = rng.choice(ACT_TYPES) if rng.random() < self._spec.intent_error_rate else act.type
        return Act(kind, inform, act.request)

    def _damage(self, role: str, rng: Random) -> dict[str, str]:
        kind: str = self._spec.error_kind
        if kind == "mixed":
            kind = rng.choice(("value", "slot", "drop"))
        if kind == "slot":
            role = rng.choice([other for other in self._values if other != role] or [role])
        return {} if kind == "drop" else {role: rng.choice(self._values[role])}
