"""The command line: thin shells over the library. Commands import it only when they run, so that --help is quick."""

import gc
import os
import sys
from typing import Annotated

import typer

from askwise import __version__
from askwise.cli import chat, data, domains, evaluate, logs, pomdp, tables, train
from askwise.errors import AskwiseError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(domains.init)
app.command()(domains.check)
app.command()(train.train)
app.command()(chat.chat)
app.command()(evaluate.evaluate)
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
    # The networks are so small that a second thread only spins. These are read when NumPy and JAX are imported.
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "PJRT_NPROC": "1", "JAX_CPU_ENABLE_ASYNC_DISPATCH": "0"}
    for name, value in (one_thread | {"JAX_PLATFORMS": "cpu"}).items():
        os.environ.setdefault(name, value)
    gc.set_threshold(50_000)  # dialogues make many small objects and no cycles, so frequent collection finds nothing
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="askwise")
    except AskwiseError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}. Check the path, its permissions and the free space.")
