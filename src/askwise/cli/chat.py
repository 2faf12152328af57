"""`askwise chat`."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import askwise
from askwise.cli.shared import Json, Now, OwnUnderstander, note
from askwise.util.errors import AskwiseError
from askwise.util.terminal import printable

if TYPE_CHECKING:
    from askwise.agent.chat import Chat
    from askwise.dialogue.turn import Turn


def chat(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A saved agent.")],
    explain: Annotated[bool, typer.Option("--explain", help="Show the acts, the beliefs and each reason.")] = False,
    understander: OwnUnderstander = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Talk to an agent, from the keyboard or from piped lines. Say goodbye or press Ctrl-D to end."""
    from askwise.agent.own_understander import own_understander

    agent = askwise.Agent.load(folder)
    if understander is not None:
        agent.understander = own_understander(understander, agent)
    talk, turns = agent.start(now=now), []
    show = note if as_json else print
    show(f"agent  {talk.greeting}")
    for line in _lines():
        try:
            turn = talk.reply(line)
        except AskwiseError as error:
            note(f"error: {error}")
            continue
        said = {"user": line, "heard": str(turn.heard), "agent": turn.text, "act": turn.act and str(turn.act)}
        turns.append(said | {"expects": turn.expects, "role": turn.role, "rows": turn.rows})
        if not sys.stdin.isatty():
            show(f"you    {printable(line)}")
        for detail in _details(talk, turn) if explain else ():
            show(f"       | {detail}")
        show(f"agent  {turn.text}")
        sys.stdout.flush()
        if turn.done:
            break
    if as_json:
        results = {"result": talk.result and asdict(talk.result), "results": [*map(asdict, talk.results)]}
        print(json.dumps({"turns": turns, **results}, indent=2, default=datetime.isoformat))


def _lines() -> Iterator[str]:
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]
    if not sys.stdin.isatty():
        yield from filter(None, map(str.strip, sys.stdin))
        return
    with suppress(ImportError):
        import readline  # noqa: F401  gives `input` its editing keys
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("you    ").strip():
                yield line
    print()


def _details(talk: "Chat", turn: "Turn") -> Iterator[str]:
    confidence = ", ".join(f"{slot} {each:.2f}" for slot, each in (turn.heard.confidence or {}).items())
    yield f"heard  {turn.heard}" + f" with confidence {confidence}" * bool(confidence)
    for role, view in talk.roles().items():
        if view.beliefs:
            beliefs = ", ".join(f"{value} {chance:.2f}" for value, chance in view.beliefs.items())
            yield f"belief {role} ({view.status.lower()}): {beliefs}"
    yield f"chose  {turn.act or 'to reprompt'}. {turn.reason}"
