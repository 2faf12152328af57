"""Puts the simulated user's acts into sentences."""

from pathlib import Path
from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from askwise.dialogue.acts import RESTART, Act
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, NONE
from askwise.domain.templates import fill, placeholders
from askwise.domain.yaml_file import YamlFile
from askwise.nlu.words import label
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Model, Problem, check_format, validate

FORMAT = 1
Sentences = Annotated[list[str], Field(min_length=1)]
_ACTS = {"confirm_answer": "yes", "deny": "no", "thanks": "thanks", "closing": "bye", "not_sure": "unsure"}
_OTHER_ACTS = {"greeting": "Hello.", RESTART: "Let us start again."}


class Phrasings(Model):
    """Ways to say things, by slot or under `default`. docs/understanding.md describes the file."""

    format: int = Field(ge=1)
    says: dict[str, Sentences] = Field(default_factory=dict)
    answers: dict[str, Sentences] = Field(default_factory=dict)
    any: dict[str, Sentences] = Field(default_factory=dict)
    asks: dict[str, Sentences] = Field(default_factory=dict)
    acts: dict[Literal["book", "yes", "no", "thanks", "bye", "unsure"], Sentences] = Field(default_factory=dict)
    values: dict[str, dict[str, Sentences]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _placeholders(self) -> Self:
        for part in "says", "answers", "any", "asks", "acts":
            needed = {"value"} if part in ("says", "answers") else set()
            for name, sentences in getattr(self, part).items():
                for index, sentence in enumerate(sentences):
                    if set(placeholders(sentence)) - {"label"} != needed:
                        hint = "Use {value}, and {label} if you like." if needed else "Use only {label}."
                        raise Problem(f"this sentence has the wrong placeholders. {hint}", part, name, index)
        return self


def read_phrasings(path: Path, domain: Domain) -> Phrasings:
    file = YamlFile(path)
    check_format(file.data, FORMAT, str(path))
    phrasings, slots = validate(Phrasings, file.data, file.locate), ["default", *domain.roles, *domain.answerable]
    for part in "says", "answers", "any", "asks", "values":
        known = list(domain.concepts) if part == "values" else slots
        for name in getattr(phrasings, part):
            if name not in known:
                raise AskwiseError(f'{file.locate((part, name))}: the domain has no "{name}". {suggest(name, known)}')
    return phrasings


class Speaker:
    """With `own` phrasings it uses those in place of the domain's templates and the defaults, wherever it has some."""

    def __init__(self, domain: Domain, own: Phrasings | None = None) -> None:
        self._domain, self._own = domain, own or Phrasings(format=FORMAT)
        self._defaults = read_phrasings(Path(__file__).parent / "phrasings.yaml", domain)

    def say(self, act: Act, asked: str | None = None, rng: Random | None = None) -> str:
        """`asked` is the role that the agent has just asked for. Without `rng`, the first wording of each thing."""
        booking = self._domain.booking_slot
        parts = [(self._wordings("acts", _ACTS[act.type]), "", "")] if act.type in _ACTS else []
        parts += [([_OTHER_ACTS[act.type]], "", "")] if act.type in _OTHER_ACTS else []
        parts += [(self._wordings("acts", "book"), "", "")] if booking in act.request else []
        for role, value in act.inform.items():
            if value == NONE:
                parts.append((["You found no {label}."], role, ""))
            elif value == ANY:
                parts.append((self._indifference(role, role == asked), role, ""))
            else:
                forms = [value, *self._own.values.get(self._domain.concept_of.get(role, role), {}).get(value, ())]
                wordings = self._wordings("answers" if role == asked and rng else "says", role)
                parts.append((wordings, role, rng.choice(forms) if rng and rng.random() < 0.5 else value))
        parts += [(self._wordings("asks", slot), slot, "") for slot in act.request if slot != booking]
        sentences = [
            fill(rng.choice(wordings) if rng else wordings[0], {"label": label(self._domain, slot), "value": value})
            for wordings, slot, value in parts
        ]
        ended = [each if each.endswith((".", "?", "!")) else f"{each}." for each in sentences[:-1]]
        return " ".join([*ended, *sentences[-1:]]) or "Well..."

    def _wordings(self, part: str, name: str) -> list[str]:
        own, defaults, role = getattr(self._own, part), getattr(self._defaults, part), self._domain.roles.get(name)
        if part == "acts":
            task = self._domain.tasks.get(self._domain.booking_slot)
            asks = task.spec.user_asks if task and name == "book" else None
            return own.get(name) or [*filter(None, [asks]), *defaults[name]]
        template = role and (role.user_asks if part == "asks" else role.user_says)
        return own.get(name) or own.get("default") or [*filter(None, [template]), *defaults["default"]]

    def _indifference(self, role: str, asked: bool) -> list[str]:
        """Unless it answers a question, a sentence must name its role."""
        own = [*self._own.any.get(role, ()), *self._own.any.get("default", ())]
        for wordings in own, self._defaults.any["default"]:
            named = [each for each in wordings if "{label}" in each or each in self._own.any.get(role, ())]
            if fitting := wordings if asked else named:
                return fitting
        return []
