"""`askwise solve` and `askwise export`."""

import json
import math
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import askwise
from askwise.cli.shared import Json, note
from askwise.util.errors import AskwiseError, suggest

DEFAULT_SECONDS = 60


def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A model: Cassandra's .pomdp or APPL's .pomdpx.")],
    seconds: Annotated[
        float | None,
        typer.Option(
            "--time",
            min=0,
            help=f"Stop after so many CPU seconds.  [default: {DEFAULT_SECONDS}, or none with --backups]",
        ),
    ] = None,
    precision: Annotated[float, typer.Option(min=0, help="Stop when the bounds are this close.")] = 1e-3,
    backups: Annotated[int | None, typer.Option(min=0, help="Stop after so many backups, which is repeatable.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the policy to this new file, as APPL does.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Solve a POMDP with SARSOP. Ctrl-C stops early and keeps the policy so far."""
    from askwise.pomdp.reading import read_pomdp
    from askwise.pomdp.writers import policy_lines
    from askwise.util.files import creating
    from askwise.util.interrupts import postponed_signals

    pomdp = read_pomdp(file)
    from askwise.pomdp import sarsop

    if seconds is None:
        seconds = DEFAULT_SECONDS if backups is None else math.inf
    with postponed_signals() as signals:
        with creating(out) if out else nullcontext() as policy_file:
            note(f"Solving {len(pomdp.start)} states and {len(pomdp.rewards)} actions. The first run also compiles.")
            solution = sarsop.solve(
                pomdp,
                precision=precision,
                backups=math.inf if backups is None else backups,
                seconds=seconds,
                should_stop=lambda lower, upper: bool(signals),
            )
            if policy_file:
                policy_file.writelines(f"{line}\n".encode() for line in policy_lines(solution.policy, file.name))
        result = solution._asdict() | {"vectors": len(solution.policy.actions)}
        del result["policy"]
        text = "The value is from {lower:.6g} to {upper:.6g} ({vectors} vectors, {backups} backups, {seconds:.2f} s)."
        print(json.dumps(result, indent=2) if as_json else text.format(**result), flush=True)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A saved agent with the pomdp manager.")],
    concept: Annotated[str, typer.Argument(metavar="CONCEPT", help="One of its concepts.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new .pomdp file.")],
) -> None:
    """Write a concept's POMDP in Cassandra's format."""
    from askwise.confirm.belief_policy import BeliefPolicy
    from askwise.confirm.concept_pomdp import concept_names, concept_pomdp
    from askwise.learn.presets import choose_settings
    from askwise.learn.settings import ConfirmSettings, HybridSettings
    from askwise.pomdp.writers import cassandra_lines
    from askwise.util.files import creating

    agent = askwise.Agent.load(folder)
    if concept not in agent.domain.concepts:
        raise AskwiseError(f'{folder}: there is no concept "{concept}". {suggest(concept, agent.domain.concepts)}')
    policy = agent.confirmation.policies[concept] if agent.confirmation else None
    if not isinstance(policy, BeliefPolicy):
        raise AskwiseError(f"{folder}: this agent has no concept POMDPs. Train one with --manager pomdp.")
    model = policy.model.for_planning()

    settings = choose_settings(agent.settings, None, "pomdp")
    concepts = settings.for_concepts() if isinstance(settings, HybridSettings) else settings
    assert isinstance(concepts, ConfirmSettings)
    pomdp = concept_pomdp(model, concepts.payoffs())
    with creating(out) as file:
        file.writelines(f"{line}\n".encode() for line in cassandra_lines(pomdp, concept_names(model)))
    note(f"Saved in {out}")
