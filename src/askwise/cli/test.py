"""`askwise test`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import askwise
from askwise.cli.shared import Json, note
from askwise.util.terminal import printable

_WHAT = {"understood": "understood", "agent": "answered"}


def replay(
    folder: Annotated[Path, typer.Argument(metavar="AGENT", help="A saved agent.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Saved conversations, folders of them, or transcripts.")
    ],
    update: Annotated[bool, typer.Option("--update", help="Write this agent's answers into the YAML files.")] = False,
    as_json: Json = False,
) -> None:
    """Replay saved conversations to an agent, and report what has changed. The exit status is 1 if anything has."""
    from askwise.agent.saved_chats import read_saved_chats
    from askwise.agent.testing import updated
    from askwise.util.files import write_bytes

    agent = askwise.Agent.load(folder)
    played = askwise.replay_chats(agent, files)
    changed = {each["name"] for each in played if each["changes"]}
    unplayable = {each["name"] for each in played if any(one["what"] == "error" for one in each["changes"])}
    lines = [
        *(line for each in played for line in _lines(each)),
        f"{len(changed)} of {len(played)} conversation(s) changed.",
    ]
    print(json.dumps(played, indent=2) if as_json else "\n".join(map(printable, lines)))
    for name, saved in read_saved_chats(agent.domain, files) if update else ():
        if name in changed - unplayable and Path(name).is_file():
            write_bytes(Path(name), updated(agent, saved).to_yaml())
            changed.remove(name)
            note(f"Updated {name}")
    raise typer.Exit(bool(changed))


def _lines(played: dict[str, Any]) -> Iterator[str]:
    """The first turn that differs, since the user's later ones may answer questions that are no longer asked."""
    yield f"{'CHANGED' if played['changes'] else 'same   '} {played['name']}"
    turns = [*dict.fromkeys(each["turn"] for each in played["changes"] if each["turn"])]
    for change in (each for each in played["changes"] if each["turn"] in turns[:1]):
        yield f'  Turn {change["turn"]}, "{change["user"]}"'
        if change["what"] == "error":
            yield f"    cannot be said: {change['now']}"
            continue
        yield f"    was {_WHAT[change['what']]}: {change['before']}"
        yield f"    is now {_WHAT[change['what']]}: {change['now']}"
    if turns[1:]:
        yield f"  {len(turns) - 1} later turn(s) differ too."
    for change in (each for each in played["changes"] if each["what"] == "result"):
        for verb, result in ("was", change["before"]), ("is now", change["now"]):
            yield f"  The result {verb}: {', '.join(map('='.join, result.items())) or 'none'}"
