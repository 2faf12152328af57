"""The domain file's `faq`: side questions, each with the answer that the agent says as written."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from askwise.util.validation import Model, Problem

HOURS = "hours"  # stands for an entry in the meaning `faq`, and asks for the opening hours
MAX_ENTRIES = 200
MAX_WORDINGS = 50  # of one entry's question
MAX_QUESTION, MAX_ANSWER = 300, 1000  # characters


def _listed(value: Any) -> Any:
    """One question may stand alone. Its commas do not split it."""
    return [value] if isinstance(value, str) else value


class FaqEntry(Model):
    """A side question, in one wording or several, and its answer."""

    ask: Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
    answer: str

    @model_validator(mode="after")
    def _lengths(self) -> Self:
        if not 1 <= len(self.ask) <= MAX_WORDINGS:
            raise Problem(f"ask lists from 1 to {MAX_WORDINGS} wordings of the question. Correct it.", "ask")
        for index, question in enumerate(self.ask):
            if not 1 <= len(question.strip()) <= MAX_QUESTION:
                raise Problem(f"a question has from 1 to {MAX_QUESTION} characters. Correct it.", "ask", index)
        if not 1 <= len(self.answer.strip()) <= MAX_ANSWER:
            raise Problem(f"an answer has from 1 to {MAX_ANSWER:,} characters. Correct it.", "answer")
        return self
