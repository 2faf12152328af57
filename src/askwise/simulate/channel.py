"""Errors between what the user says and what the agent hears. Neither side knows how they come about.

Managers are compared against this, so a change needs a new VERSION. docs/simulation.md describes it for users.
"""

from random import Random

from askwise.dialogue.acts import ACT_TYPES, Act
from askwise.domain.domain import Domain
from askwise.domain.open_examples import misheard
from askwise.domain.symbols import ANY

VERSION = 1

# A concept's error rate is its chance of a substitution. The other errors of speech are these shares of that rate.
DROPS, INSERTIONS, FLIPS = 0.2, 0.2, 0.25
LIKE_SOUNDING = 0.5, 0.2, 0.1  # the shares of a value's substitutions that go to its three confusers; the rest is even
RIGHT_CONFIDENCE, WRONG_CONFIDENCE = (5, 2), (2.5, 3)  # Beta distributions
_FLIPPED = {"confirm_answer": "deny", "deny": "confirm_answer"}


class Channel:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._spec = domain, domain.spec.simulation.channel
        self._noisy, self._roles = self._spec.noisy, [role for role in domain.roles if role not in domain.open_types]
        self._rates = {role: self._spec.rate(concept) for role, concept in domain.concept_of.items()}
        self._flip_rate = FLIPS * sum(self._rates.values()) / len(self._rates)
        self._values = {role: domain.heard_values(role) for role in domain.roles}
        self._confusers: dict[tuple[str, str], list[str]] = {}

    def hear(self, act: Act, rng: Random) -> Act:
        if not self._noisy:
            return act
        heard = self._speech(act, rng) if self._spec.error_kind == "speech" else self._slot_noise(act, rng)
        if rng.random() < self._spec.intent_error_rate:
            heard.type = rng.choice(ACT_TYPES)
        if heard.type == act.type:
            heard.others = act.others
        if act.wishes:  # only the value of a bound is misheard
            heard.wishes = {role: wish for role, wish in act.wishes.items() if role in heard.inform} or None
        return heard

    def _speech(self, act: Act, rng: Random) -> Act:
        """Substitutions, drops and insertions, and yes for no, each result with a confidence."""
        inform = {}
        for role, value in act.inform.items():
            if rng.random() >= DROPS * self._rates[role]:
                inform[role] = self._substitute(role, value, rng) if rng.random() < self._rates[role] else value
        role = rng.choice(self._roles) if self._roles else ""
        if role and role not in act.inform and rng.random() < INSERTIONS * self._rates[role]:
            inform[role] = rng.choice(self._values[role])
        confidence = {role: _confidence(value == act.inform.get(role), rng) for role, value in inform.items()}
        heard = Act(act.type, inform, act.request, confidence=confidence or None)
        if act.type in _FLIPPED:
            if rng.random() < self._flip_rate:
                heard.type = _FLIPPED[act.type]
            heard.type_confidence = _confidence(heard.type == act.type, rng)
        return heard

    def _substitute(self, role: str, value: str, rng: Random) -> str:
        if type := self._domain.open_types.get(role):
            return value if value == ANY else misheard(value, type, rng)
        if (role, value) not in self._confusers:
            fixed = Random(f"{self._spec.confusion_seed} {self._domain.concept_of[role]} {value}")
            self._confusers[role, value] = [self._other(role, value, fixed) for _ in LIKE_SOUNDING]
        options = [*self._confusers[role, value], self._other(role, value, rng)]
        return rng.choices(options, [*LIKE_SOUNDING, 1 - sum(LIKE_SOUNDING)])[0]

    def _other(self, role: str, value: str, rng: Random) -> str:
        values = self._values[role]
        return next((other for other in rng.sample(values, min(2, len(values))) if other != value), value)

    def _slot_noise(self, act: Act, rng: Random) -> Act:
        """The benchmark's. It gives no confidences."""
        inform = {}
        for role, value in act.inform.items():
            kind = self._spec.error_kind if rng.random() < self._rates[role] else None
            if kind == "mixed":
                kind = rng.choice(("value", "slot", "drop"))
            heard = rng.choice([other for other in self._roles if other != role] or [role]) if kind == "slot" else role
            if kind == "value" and role in self._domain.open_types:
                inform[role] = self._substitute(role, value, rng)
            elif kind != "drop":
                inform[heard] = rng.choice(self._domain.values_of(heard) or [value]) if kind else value
        return Act(act.type, inform, act.request)


def _confidence(right: bool, rng: Random) -> float:
    return round(rng.betavariate(*(RIGHT_CONFIDENCE if right else WRONG_CONFIDENCE)), 3)
