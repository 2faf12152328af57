"""`askwise.replay_chats`: plays saved conversations to an agent, and finds what it now does differently."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.agent.saved_chats import SavedChat, SavedTurn, read_saved_chats
from askwise.dialogue.turn import Result
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.util.errors import AskwiseError


class _Bookings:
    """A backend that books nothing. It gives the references, and finds the bookings, that were given at the time."""

    def __init__(self, saved: SavedChat) -> None:
        self._references, self._earlier = iter(saved.references), saved.bookings

    def book(self, task: str, row: object, values: object) -> str:
        return next(self._references, "")

    def cancel(self, reference: str) -> None:
        """It always succeeds."""

    def find(self, reference: str, values: object) -> list[Any]:
        return [each.model_dump() for each in self._earlier]


def result_by_slot(domain: Domain, result: Result | None) -> dict[str, str]:
    if not result:
        return {}
    row = domain.tasks[result.task].by_slot(result.row)
    return {slot: value for slot, value in {**row, **result.values}.items() if value}


def replay_chats(agent: Agent, files: str | Path | Sequence[str | Path]) -> list[dict[str, Any]]:
    """For each conversation its `name`, and its `changes`: the `turn`, `what` has changed, `before` and `now`."""
    saved = [*read_saved_chats(agent.domain, [files] if isinstance(files, str | Path) else files)]
    if not saved:
        raise AskwiseError("These files hold no conversation. Save one from the operator's page.")
    return [{"name": name, "changes": [*_changes(agent, each)]} for name, each in saved]


def updated(agent: Agent, saved: SavedChat) -> SavedChat:
    """With this agent's answers in place of those that it has. What it leaves open stays so."""
    answers, result = _replay(agent, saved)
    turns = [
        turn.model_copy(update={what: now for what, now in answer.items() if getattr(turn, what) is not None})
        for turn, answer in zip(saved.turns, answers, strict=True)
    ]
    kept = {slot: value for slot, value in result.items() if slot in (saved.result or result)}
    return saved.model_copy(update={"turns": turns, "result": None if saved.result is None else kept})


def _replay(agent: Agent, saved: SavedChat) -> tuple[list[dict[str, str]], dict[str, str]]:
    """Each turn's answer or `error`, and the result."""
    has_backend = agent.domain.books or saved.references
    chat = agent.start(backend=_Bookings(saved) if has_backend else None, now=saved.now, hand_off=saved.hand_off)
    answers = []
    for each in saved.turns:
        try:
            turn = chat.reply(each.said())
            answers.append({"understood": str(turn.heard), "agent": turn.text})
        except AskwiseError as error:
            answers.append({"error": "The chat has ended." if chat.done else str(error)})
    return answers, result_by_slot(agent.domain, chat.result)


def _changes(agent: Agent, saved: SavedChat) -> Iterator[dict[str, Any]]:
    answers, result = _replay(agent, saved)
    for number, (turn, answer) in enumerate(zip(saved.turns, answers, strict=True), 1):
        for what, now in answer.items():
            if (before := getattr(turn, what, None)) not in (None, now) or what == "error":
                yield {"turn": number, "user": _words(turn), "what": what, "before": before, "now": now}
    if (wanted := saved.result) is not None:
        dated = agent.domain.resolved_values(wanted, agent.domain.local_time(saved.now).date())
        if bool(wanted) != bool(result) or any(fold(result.get(slot, "")) != fold(dated[slot]) for slot in wanted):
            yield {"turn": None, "user": None, "what": "result", "before": wanted, "now": result}


def _words(turn: SavedTurn) -> str:
    return turn.hypotheses[0][0] if turn.hypotheses else str(turn.said())
