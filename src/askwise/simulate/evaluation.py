"""Scores an agent on dialogues that no training run has seen."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from askwise.agent import Agent
from askwise.dialogue.transcript import Transcript
from askwise.errors import AskwiseError
from askwise.files import replacing
from askwise.simulate.loop import USERS, Simulator
from askwise.simulate.metrics import score
from askwise.streams import dialogue_streams


def simulate_dialogues(agent: Agent, dialogues: int, seed: int = 0) -> Iterator[Transcript]:
    """The dialogues that `evaluate` scores. Every agent meets the same goals under the same seed."""
    if dialogues < 1:
        raise AskwiseError(f"Cannot evaluate on {dialogues} dialogues. Ask for at least one.")
    return Simulator(agent.domain, test=True).play(agent.manager, dialogue_streams(dialogues, "evaluation", seed))


def evaluate(
    agent: Agent, dialogues: int = 2000, seed: int = 0, transcripts: str | Path | None = None
) -> dict[str, Any]:
    """Mean success, turns and reward, with what is needed to tell whether two results can be compared."""
    played = simulate_dialogues(agent, dialogues, seed)
    if transcripts is None:
        scores = score(played)
    elif Path(transcripts).exists():
        raise AskwiseError(f"{transcripts} exists already. Choose another name for the transcripts, or remove it.")
    else:
        with replacing(Path(transcripts)) as file:
            scores = score(_written(played, file))
    spec = agent.domain.spec
    return asdict(scores) | {
        "real_dialogues": agent.real_dialogues,
        "seed": seed,
        "domain": spec.name,
        "data_hash": agent.domain.data_hash,
        "simulator": {"user": spec.user, "version": USERS[spec.user].VERSION, **spec.simulation.model_dump()},
        "settings": agent.settings,
    }


def _written(transcripts: Iterator[Transcript], file: BinaryIO) -> Iterator[Transcript]:
    for transcript in transcripts:
        file.write(transcript.to_line())
        yield transcript
