"""Our own transcripts as rows of a log."""

from collections.abc import Iterator

from askwise.dialogue.confirmation import ANSWERS, verified
from askwise.dialogue.transcript import Transcript
from askwise.domain.symbols import ANY
from askwise.logs.rows import Row


def transcript_rows(transcript: Transcript, call: str) -> Iterator[Row]:
    """A row for each role that was prompted, said or heard in a turn. "No, Thai" gives one for each of its parts."""
    prompts = [None, *(exchange.agent for exchange in transcript.exchanges)]
    for turn, (prompt, reply) in enumerate(zip(prompts, transcript.replies(), strict=True)):
        said, heard = reply.said, reply.heard
        if said.type == "closing":  # the user has hung up
            return
        asked, question = list(prompt.request if prompt else ()), verified(prompt)
        if question:
            role, value = question
            answer = ANSWERS.get(heard.type, "")
            yield Row(
                call,
                transcript.concepts.get(role, role),
                answer,
                str(turn),
                role,
                "verify",
                value,
                said=ANSWERS.get(said.type, ""),
                confidence=str(heard.type_confidence) * bool(answer),
                goal="" if said.type in ANSWERS else transcript.goal.constraints.get(role, ANY),
            )
            asked.append(role)
        for role in dict.fromkeys([*(prompt.request if prompt else ()), *said.inform, *heard.inform]):
            result = heard.inform.get(role, "")
            yield Row(
                call,
                transcript.concepts.get(role, role),
                result,
                f"{turn}.5",
                role,
                "ask" if role in asked else "open",
                said=said.inform.get(role, ""),
                confidence=str((heard.confidence or {}).get(role, 1)) * bool(result),
            )
