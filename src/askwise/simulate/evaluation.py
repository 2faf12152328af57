"""Scores an agent on dialogues that no training run has seen."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.agent.parts import part
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.english.speaking.speaker import read_phrasings
from askwise.simulate import channel
from askwise.simulate.metrics import score
from askwise.simulate.outside import Environment, check_environment, simulator
from askwise.simulate.precision import Mention, concluded, mentions, precision
from askwise.simulate.text import wording
from askwise.util.errors import AskwiseError
from askwise.util.files import creating
from askwise.util.streams import dialogue_streams


def usual_dialogues(are_slow: bool) -> int:
    return 100 if are_slow else 2000


def simulate_dialogues(
    agent: Agent,
    dialogues: int,
    seed: int = 0,
    phrasings: str | Path | None = None,
    environment: Environment | None = None,
) -> Iterator[Transcript]:
    """The dialogues that `evaluate` scores. Every agent meets the same goals under the same seed."""
    if dialogues < 1:
        raise AskwiseError(f"Cannot evaluate on {dialogues} dialogues. Ask for at least one.")
    own = read_phrasings(Path(phrasings).expanduser(), agent.domain) if phrasings else None
    simulation = agent.domain.spec.simulation
    has_words = own or simulation.text or simulation.speech
    text = wording(agent.domain, agent.listener, own, True, agent.confirmation, agent.writer) if has_words else None
    if environment is not None:
        check_environment(agent.domain, environment)
    return simulator(agent.domain, agent.step, text, environment, test=True).play(
        agent.manager, dialogue_streams(dialogues, "evaluation", seed)
    )


def evaluate(
    agent: Agent,
    dialogues: int | None = None,
    seed: int = 0,
    transcripts: str | Path | None = None,
    phrasings: str | Path | None = None,
    watch: Callable[[int, int], None] = lambda done, total: None,
    environment: Environment | None = None,
) -> dict[str, Any]:
    """Mean success, turns and reward, with what is needed to tell whether two results can be compared.

    With a file of `phrasings`, the dialogues run through text in those words. `watch` is called after each.
    An `environment` takes the place of the simulated user.
    """
    domain, spec = agent.domain, agent.domain.spec
    dialogues, done = usual_dialogues(spec.simulation.speech) if dialogues is None else dialogues, count(1)
    noisy, completed, counted = spec.simulation.noisy and environment is None, [], Counter[Mention]()
    with creating(Path(transcripts).expanduser()) if transcripts else nullcontext() as file:

        def watched(transcript: Transcript) -> Transcript:
            if file:
                file.write(transcript.to_line())
            if noisy:
                completed.append(concluded(transcript))
                counted.update(mentions(domain, transcript).values())
            watch(next(done), dialogues)
            return transcript

        result = asdict(score(map(watched, simulate_dialogues(agent, dialogues, seed, phrasings, environment))))
    if noisy:
        result |= {"completion": sum(completed) / dialogues, "precision": precision(counted, list(domain.concepts))}
    result |= {
        "real_dialogues": agent.real_dialogues,
        "seed": int(seed),
        **conditions(domain),
        "settings": agent.settings,
    }
    if environment is not None:  # only it knows the goals
        return result | {"simulator": {"user": type(environment).__name__}, "unwanted_bookings": None}
    if phrasings:
        digest = hashlib.sha256(Path(phrasings).expanduser().read_bytes()).hexdigest()
        result["simulator"] |= {"text": True, "phrasings": digest}
    return result


def conditions(domain: Domain) -> dict[str, Any]:
    """Results can be compared only where `data_hash` and `simulator` agree."""
    spec = domain.spec
    keys: dict[str, Any] = {
        "user": spec.user,
        "version": part(domain, "user").VERSION,
        "channel_version": channel.VERSION,
    }
    keys |= {
        "answers": spec.answers,
        **spec.simulation.model_dump(mode="json"),
        "max_exchanges": domain.max_exchanges,
    }
    keys["now"] = domain.simulated_now.isoformat()
    return {"domain": spec.name, "data_hash": domain.data_hash, "simulator": keys}
