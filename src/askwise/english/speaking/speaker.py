"""Puts the simulated user's acts into sentences."""

from pathlib import Path
from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from askwise.dialogue.acts import Act
from askwise.dialogue.meanings import kinds_of
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, NONE
from askwise.domain.templates import fill, placeholders
from askwise.english.dictation import wording
from askwise.english.words import label
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Model, Problem, check_format, validate
from askwise.util.yaml_file import YamlFile

FORMAT = 1
NOTHING = "Well..."  # for an act that has no words
Sentences = Annotated[list[str], Field(min_length=1)]
_Acts = Literal["book", "yes", "no", "thanks", "bye", "unsure", "another", "skip", "hello", "restart", "cancel", "move"]
_POSITIONS = {"1": "first", "2": "second", "3": "third"}
_AMOUNT_BOUNDS = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
_MOMENT_BOUNDS = {"<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}


class Phrasings(Model):
    """Ways to say things, by slot or under `default`. docs/understanding.md describes the file."""

    format: int = Field(ge=1)
    says: dict[str, Sentences] = Field(default_factory=dict)
    answers: dict[str, Sentences] = Field(default_factory=dict)
    any: dict[str, Sentences] = Field(default_factory=dict)
    asks: dict[str, Sentences] = Field(default_factory=dict)
    browses: dict[str, Sentences] = Field(default_factory=dict)
    picks: dict[Literal["default"], Sentences] = Field(default_factory=dict)
    acts: dict[_Acts, Sentences] = Field(default_factory=dict)
    values: dict[str, dict[str, Sentences]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _placeholders(self) -> Self:
        for part in "says", "answers", "any", "asks", "browses", "picks", "acts":
            needed = {"value"} if part in ("says", "answers", "picks") else set()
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
    for part in "says", "answers", "any", "asks", "browses", "values":
        known = list(domain.concepts) if part == "values" else slots
        for name in getattr(phrasings, part):
            if name not in known:
                raise AskwiseError(f'{file.locate((part, name))}: the domain has no "{name}". {suggest(name, known)}')
    return phrasings


def as_one_turn(sentences: list[str]) -> str:
    ended = [each if each.endswith((".", "?", "!")) else f"{each}." for each in sentences[:-1]]
    return " ".join([*ended, *sentences[-1:]]) or NOTHING


class Speaker:
    """With `own` phrasings it uses those in place of the domain's templates and the defaults, wherever it has some."""

    def __init__(self, domain: Domain, own: Phrasings | None = None) -> None:
        self._domain, self._own = domain, own or Phrasings(format=FORMAT)
        self._defaults = read_phrasings(Path(__file__).parent / "phrasings.yaml", domain)

    def say(self, act: Act, asked: str | None = None, rng: Random | None = None) -> str:
        """`asked` is the role that the agent has just asked for. Without `rng`, the first wording of each thing."""
        booking, kinds = self._domain.booking_slot, kinds_of(act)
        parts = [(self._wordings("acts", kind), "", "") for kind in kinds if kind in self._defaults.acts]
        parts += [(self._wordings("acts", "unsure"), "", "")] * (act.type == "not_sure" and not kinds)
        if choice := kinds.get("choose"):
            parts.append((self._wordings("picks", "default"), "", _POSITIONS[choice.value or ""]))
        if reference := kinds.get("reference"):
            parts.append((["The reference is {value}."], "", " ".join(reference.value or "")))
        if "help" in kinds:
            parts.append((self._wordings("browses", kinds["help"].slot or ""), kinds["help"].slot or "", ""))
        parts += [(self._wordings("acts", "book"), "", "")] if booking in act.request else []
        for role, value in act.inform.items():
            if value == NONE:
                parts.append((["You found no {label}."], role, ""))
            elif value == ANY:
                parts.append((self._indifference(role, role == asked), role, ""))
            elif type := self._domain.open_types.get(role):
                sentence = "{value}" if role == asked else "My {label} is {value}."
                spoken = wording.written(value, type).replace("@", " at ")
                parts.append(([sentence], role, spoken.replace(".", " dot ") if type.name == "email" else spoken))
            else:
                forms = [value, *self._own.values.get(self._domain.concept_of.get(role, role), {}).get(value, ())]
                wordings = self._wordings("answers" if role == asked and rng else "says", role)
                form = rng.choice(forms) if rng and rng.random() < 0.5 else value
                parts.append((wordings, role, self._bounded(act, role, form)))
        parts += [(self._wordings("asks", slot), slot, "") for slot in act.request if slot != booking]
        sentences = [
            fill(rng.choice(wordings) if rng else wordings[0], {"label": label(self._domain, slot), "value": value})
            for wordings, slot, value in parts
        ]
        return as_one_turn(sentences)

    def _bounded(self, act: Act, role: str, value: str) -> str:
        forms = _AMOUNT_BOUNDS if self._domain.types.get(role) in ("number", "money") else _MOMENT_BOUNDS
        return next((forms[relation].format(value) for relation, _ in act.wish(role).bounds), value)

    def _wordings(self, part: str, name: str) -> list[str]:
        own, defaults, role = getattr(self._own, part), getattr(self._defaults, part), self._domain.roles.get(name)
        if part == "acts":
            task = self._domain.tasks.get(self._domain.booking_slot)
            asks = task.spec.user_asks if task and name == "book" else None
            return own.get(name) or [*filter(None, [asks]), *defaults[name]]
        template = role and {"asks": role.user_asks, "says": role.user_says, "answers": role.user_says}.get(part)
        return own.get(name) or own.get("default") or [*filter(None, [template]), *defaults["default"]]

    def _indifference(self, role: str, asked: bool) -> list[str]:
        """Unless it answers a question, a sentence must name its role."""
        own = [*self._own.any.get(role, ()), *self._own.any.get("default", ())]
        for wordings in own, self._defaults.any["default"]:
            named = [each for each in wordings if "{label}" in each or each in self._own.any.get(role, ())]
            if fitting := wordings if asked else named:
                return fitting
        return []
