"""askwise learns when a task-oriented dialogue agent should ask, confirm or act."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askwise.agent import Agent as Agent
    from askwise.agent.chat import Chat as Chat
    from askwise.agent.testing import replay_chats as replay_chats
    from askwise.confirm import Decision as Decision
    from askwise.confirmer.confirmer import Confirmer as Confirmer
    from askwise.dialogue.acts import Act as Act
    from askwise.dialogue.acts import Action as Action
    from askwise.dialogue.acts import Meaning as Meaning
    from askwise.dialogue.state import DialogueState as DialogueState
    from askwise.dialogue.turn import Result as Result
    from askwise.domain.goal import Goal as Goal
    from askwise.domain.symbols import ANY as ANY
    from askwise.domain.symbols import NO as NO
    from askwise.domain.symbols import YES as YES
    from askwise.experiments.comparison import compare as compare
    from askwise.learn.parts import Parts as Parts
    from askwise.learn.training import train as train
    from askwise.logs.audit import audit as audit
    from askwise.logs.fit import fit as fit
    from askwise.simulate.evaluation import evaluate as evaluate
    from askwise.simulate.evaluation import simulate_dialogues as simulate_dialogues
    from askwise.speech.listening import listen as listen
    from askwise.store.transcript_files import read_transcripts as read_transcripts
    from askwise.tables.init import init as init
    from askwise.tables.load import load_domain as load_domain
    from askwise.util.errors import AskwiseError as AskwiseError
    from askwise.util.errors import Refusal as Refusal

__version__ = "0.1.0"

# Public names load on first use, so that importing the package costs nothing.
_HOMES = {
    "ANY": "domain.symbols",
    "NO": "domain.symbols",
    "YES": "domain.symbols",
    "Act": "dialogue.acts",
    "Action": "dialogue.acts",
    "Agent": "agent",
    "AskwiseError": "util.errors",
    "Chat": "agent.chat",
    "Confirmer": "confirmer.confirmer",
    "Decision": "confirm",
    "DialogueState": "dialogue.state",
    "Goal": "domain.goal",
    "Parts": "learn.parts",
    "Meaning": "dialogue.acts",
    "Refusal": "util.errors",
    "Result": "dialogue.turn",
    "compare": "experiments.comparison",
    "evaluate": "simulate.evaluation",
    "audit": "logs.audit",
    "fit": "logs.fit",
    "init": "tables.init",
    "listen": "speech.listening",
    "load_domain": "tables.load",
    "read_transcripts": "store.transcript_files",
    "replay_chats": "agent.testing",
    "simulate_dialogues": "simulate.evaluation",
    "train": "learn.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'askwise' has no attribute {name!r}")
    return getattr(import_module(f"askwise.{_HOMES[name]}"), name)
