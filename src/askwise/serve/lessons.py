"""What the operator says that failed sentences meant, or how to answer them, as the files that an agent learns from."""

from collections.abc import Sequence

import yaml
from pydantic import Field

from askwise.domain.domain import Domain
from askwise.domain.faq import FaqEntry
from askwise.domain.symbols import ANY
from askwise.serve.messages import Body, Name
from askwise.tables.sheets.writing import UTF8_MARK, csv_lines
from askwise.util.errors import AskwiseError, suggest


class Lesson(Body):
    text: Name = Field(description="A sentence or, for a synonym, the words in it that name the value.")
    role: Name
    value: Name
    asked: Name | None = Field(default=None, description="The role that the agent had asked for.")


def synonyms_file(domain: Domain, lessons: Sequence[Lesson]) -> bytes:
    concepts: dict[str, dict[str, dict[str, list[str]]]] = {}
    for lesson in lessons:
        if (value := _value(domain, lesson)) == ANY:
            raise AskwiseError(f'"{lesson.text}" names no value, so it is no synonym. Download it as an example.')
        synonyms = concepts.setdefault(domain.concept_of[lesson.role], {"synonyms": {}})["synonyms"]
        synonyms[value] = [*dict.fromkeys([*synonyms.get(value, ()), lesson.text.strip()])]
    return _addition({"concepts": concepts})


def examples_file(domain: Domain, lessons: Sequence[Lesson]) -> bytes:
    rows = [
        (
            each.text,
            f"inform({each.role}={'any' if (value := _value(domain, each)) == ANY else value})",
            f"request({each.asked})" if each.asked in domain.roles else "",
        )
        for each in lessons
    ]
    return UTF8_MARK + b"".join(csv_lines([("text", "meaning", "prompt"), *rows]))


def faq_file(entries: Sequence[FaqEntry]) -> bytes:
    """Questions with the same answer become one entry."""
    questions: dict[str, list[str]] = {}
    for entry in entries:
        questions.setdefault(entry.answer.strip(), []).extend(each.strip() for each in entry.ask)
    faq = [{"ask": [*dict.fromkeys(asked)], "answer": answer} for answer, asked in questions.items()]
    return _addition({"faq": faq})


def _addition(keys: object) -> bytes:
    advice = "\n# Put all of this at the end of the domain file. Then train again.\n"
    return (advice + yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, explicit_start=True)).encode()


def _value(domain: Domain, lesson: Lesson) -> str:
    roles = [role for role in domain.roles if role not in domain.open_types]
    if lesson.role not in roles:
        raise AskwiseError(f'There is no role "{lesson.role}" with a list of values. {suggest(lesson.role, roles)}')
    value = domain.spelling(domain.concept_of[lesson.role], lesson.value)
    if not (value := value or (lesson.value.casefold() in ("any", ANY) and ANY) or ""):
        raise AskwiseError(
            f'{lesson.role} has no value "{lesson.value}". {suggest(lesson.value, domain.values_of(lesson.role))}'
        )
    return value
