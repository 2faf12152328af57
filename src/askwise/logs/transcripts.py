"""Our own transcripts as rows of a log."""

import json
from collections.abc import Iterator

from askwise.dialogue.confirmation import ANSWERS, verified
from askwise.dialogue.meanings import kinds_of
from askwise.dialogue.transcript import Transcript
from askwise.domain.symbols import ANY
from askwise.logs.rows import Row


def transcript_rows(transcript: Transcript, call: str) -> Iterator[Row]:
    """A row for each role that was prompted, said or heard in a turn. "No, Thai" gives one for each of its parts.

    Nobody wrote down what a person said, so their rows have at most a goal, and only one that was given. Roles of an
    open type have none.
    """
    return (row for row in _rows(transcript, call) if row.role not in transcript.open_roles)


def _rows(transcript: Transcript, call: str) -> Iterator[Row]:
    prompts, origin = [None, *(exchange.agent for exchange in transcript.exchanges)], transcript.origin

    def row(turn: float, role: str, prompt: str, heard: str, confidence: float | None, said: str, **more: str) -> Row:
        given = origin.goal_given if origin else prompt == "verify" and not said
        more["goal"] = transcript.goal.constraints.get(role, ANY) if given else ""
        more["said"] = "" if origin else said
        more["confidence"] = str(confidence) if heard and confidence is not None else ""
        return Row(call, transcript.concepts.get(role, role), heard, str(turn), role, prompt, **more)

    for turn, (prompt, reply) in enumerate(zip(prompts, transcript.replies(), strict=True)):
        said, heard = reply.said, reply.heard
        is_personal = "note" in kinds_of(heard) or not heard.inform.keys().isdisjoint(transcript.open_roles)
        words = json.dumps(reply.hypotheses) if reply.hypotheses and not is_personal else ""
        asked, question = list(prompt.request if prompt else ()), verified(prompt)
        for missed in (turn - 0.4 + n / 1000 for n in range(len(reply.reprompts))):
            yield from (row(missed, role, "ask", "", None, "") for role in asked)
            yield from (
                [row(missed, question[0], "verify", "", None, "", prompted_value=question[1])] if question else ()
            )
        if said.type == "closing" or (origin and turn == len(transcript.exchanges)):  # the user has hung up
            return
        if question:
            (role, value), sure = question, heard.type_confidence if reply.scored else None
            answers = ANSWERS.get(heard.type, ""), ANSWERS.get(said.type, "")
            yield row(turn, role, "verify", answers[0], sure, answers[1], prompted_value=value, hypotheses=words)
            asked.append(role)
        for role in dict.fromkeys([*(prompt.request if prompt else ()), *said.inform, *heard.inform]):
            sure = (heard.confidence or {}).get(role, 1) if reply.scored else None
            result, runners = heard.inform.get(role, ""), (heard.runners or {}).get(role) if sure else None
            nbest = json.dumps([(result, sure), *runners]) if runners else ""
            kind = "ask" if role in asked else "open"
            yield row(turn + 0.5, role, kind, result, sure, said.inform.get(role, ""), nbest=nbest, hypotheses=words)
