"""The command line: thin shells over the library. Commands import it only when they run, so that --help is quick."""

import sys
from typing import Annotated

import typer

from askwise import __version__
from askwise.cli import chat, compare, data, domains, evaluate, listen, logs, pomdp, serve, tables, test, train
from askwise.util.errors import AskwiseError
from askwise.util.threads import keep_to_one_thread

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(domains.init)
app.command()(domains.check)
app.command()(train.train)
app.command()(chat.chat)
app.command()(serve.serve)
app.command()(serve.conversations)
app.command()(serve.bookings)
app.command()(serve.erase)
app.command()(serve.copy_store)
app.command("test")(test.replay)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(listen.listen)
app.command()(logs.fit)
app.command()(logs.audit)
app.command()(domains.schema)
app.command()(tables.tables)
app.command()(pomdp.solve)
app.command()(pomdp.export)
app.add_typer(data.app, name="data")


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
