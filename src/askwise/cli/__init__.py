"""The command line: thin shells over the library. Commands import it only when they run, so that --help is quick."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from askwise import __version__
from askwise.cli import chat, compare, data, domains, evaluate, listen, logs, pomdp, serve, tables, test, train
from askwise.util.errors import AskwiseError
from askwise.util.threads import keep_to_one_thread

_BY_READER: dict[str, dict[str, Callable[..., None]]] = {
    "To build an agent": {
        "init": domains.init,
        "check": domains.check,
        "train": train.train,
        "chat": chat.chat,
        "test": test.replay,
        "schema": domains.schema,
    },
    "To run it": {
        "serve": serve.serve,
        "bookings": serve.bookings,
        "conversations": serve.conversations,
        "erase": serve.erase,
        "copy-store": serve.copy_store,
    },
    "To confirm values in a voice agent": {"fit": logs.fit, "audit": logs.audit, "listen": listen.listen},
    "For research": {
        "evaluate": evaluate.evaluate,
        "compare": compare.compare,
        "tables": tables.tables,
        "solve": pomdp.solve,
        "export": pomdp.export,
    },
}


class _GroupedCommands(TyperGroup):
    """Typer groups commands only in its Rich output, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading in _BY_READER:
            commands = {name: each for name, each in self.commands.items() if vars(each)["rich_help_panel"] == heading}
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(200)) for name, each in commands.items()]
                )


app = typer.Typer(
    cls=_GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _heading, _commands in _BY_READER.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_heading)(_command)
app.add_typer(data.app, name="data", rich_help_panel="For research")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"askwise {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Learn when a task-oriented dialogue agent should ask, confirm or act."""


def main() -> None:
    keep_to_one_thread()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="askwise")
    except AskwiseError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}. Check the path, its permissions and the free space.")
