"""A user's own understander, from code that a command names. Nothing in an agent's folder leads here."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from askwise.nlu import Understander
from askwise.util.errors import AskwiseError, suggest

if TYPE_CHECKING:
    from askwise.agent import Agent


def own_understander(named: str, agent: "Agent") -> Understander:
    """`FILE.py:NAME` or `MODULE:NAME` is an understander, or makes one from nothing or from the agent."""
    (source, _, name), place = named.rpartition(":"), f"--understander {named}"
    if not source or not name.isidentifier():
        raise AskwiseError(f"{place}: write it as FILE.py:NAME or MODULE:NAME.")
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise AskwiseError(f"{place}: there is no file {source}. Check the path.")
    try:
        module = (
            _run(Path(source).expanduser().resolve()) if source.endswith(".py") else importlib.import_module(source)
        )
        if (found := getattr(module, name, None)) is None:
            public = [each for each in vars(module) if not each.startswith("_")]
            raise AskwiseError(f'{place}: there is no "{name}" in it. {suggest(name, public)}')
        if inspect.isclass(found) or (callable(found) and not hasattr(found, "understand")):
            found = found(agent) if _takes_the_agent(inspect.signature(found)) else found()
    except AskwiseError:
        raise
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        at = "" if last.filename.startswith("<") else f" at {last.filename}:{last.lineno}"
        raise AskwiseError(f"{place}: {type(error).__name__}{at}: {error}. Correct the code or its name.") from None
    if not callable(method := getattr(found, "understand", None)) or inspect.iscoroutinefunction(method):
        raise AskwiseError(f"{place}: this gives no understander. Give it an ordinary method understand(text, state).")
    return found


def _takes_the_agent(signature: inspect.Signature) -> bool:
    try:
        signature.bind()
    except TypeError:
        return True
    return False


@cache
def _run(path: Path) -> ModuleType:
    """Once, however many agents use it. As a script can, it can import the files beside it."""
    spec = importlib.util.spec_from_file_location(f"askwise_understander_{path.stem}", path)
    assert spec
    assert spec.loader
    sys.path.append(str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
