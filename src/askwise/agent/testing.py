"""`askwise.replay_chats`: plays saved conversations to an agent, and finds what it now does differently."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.agent.saved_chats import SavedChat, SavedTurn, read_saved_chats
from askwise.dialogue.turn import Result
from askwise.domain.domain import Domain
from askwise.util.errors import AskwiseError


class _Bookings:
    """A backend that books nothing, and gives the references that were given at the time."""

    def __init__(self, references: Sequence[str]) -> None:
        self._references = iter(references)

    def book(self, task: str, row: object, values: object) -> str:
        return next(self._references, "")

    def cancel(self, reference: str) -> None:
        """It always succeeds."""

    def find(self, reference: str, values: object) -> list[Any]:
        return []


def result_by_slot(domain: Domain, result: Result | None) -> dict[str, str]:
    if not result:
        return {}
    row = domain.tasks[result.task].by_slot(result.row)
    return {slot: value for slot, value in {**row, **result.values}.items() if value}


def replay_chats(agent: Agent, files: str | Path | Sequence[str | Path]) -> list[dict[str, Any]]:
    """For each conversation its `name`, and its `changes`: the `turn`, `what` has changed, `before` and `now`."""
    saved = [*read_saved_chats([files] if isinstance(files, str | Path) else files)]
    if not saved:
        raise AskwiseError("These files hold no conversation. Save one from the operator's page.")
    return [{"name": name, "changes": [*_changes(each, replayed(agent, each))]} for name, each in saved]


def replayed(agent: Agent, saved: SavedChat) -> SavedChat:
    """The same turns of the user with this agent's answers. Those that it does not get to have none."""
    chat, turns = agent.start(backend=_Bookings(saved.references) if saved.references else None, now=saved.now), []
    for each in saved.turns:
        try:
            turn = chat.reply(each.said())
            answer: dict[str, str | None] = {"understood": str(turn.heard), "agent": turn.text}
        except AskwiseError as error:
            answer = {"understood": None, "agent": f"({error})"}
        turns.append(each.model_copy(update=answer))
    return saved.model_copy(update={"turns": turns, "result": result_by_slot(agent.domain, chat.result)})


def _changes(before: SavedChat, now: SavedChat) -> Iterator[dict[str, Any]]:
    for number, (old, new) in enumerate(zip(before.turns, now.turns, strict=True), 1):
        for what in "understood", "agent":
            if getattr(old, what) not in (None, getattr(new, what)):
                yield {
                    "turn": number,
                    "user": _words(old),
                    "what": what,
                    "before": getattr(old, what),
                    "now": getattr(new, what),
                }
    result = now.result or {}
    if before.result is not None and not (
        before.result.items() <= result.items() and bool(before.result) == bool(result)
    ):
        yield {"turn": None, "user": None, "what": "result", "before": before.result, "now": result}


def _words(turn: SavedTurn) -> str:
    return turn.hypotheses[0][0] if turn.hypotheses else str(turn.said())
