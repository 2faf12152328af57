"""Brings a learner's checkpoint of format 1 or 2 up to date, as plain data."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, fold
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays

Data = dict[str, Any]


def upgraded_checkpoint(
    record: Data, arrays: Arrays, folder: Path, domain: Domain, load_domain: Callable[[Path], Domain]
) -> tuple[Data, Arrays]:
    """Returns the record and the arrays of the checkpoint in this folder, for a run that goes on with this domain.

    `load_domain` gives the domain of the agent in a folder.
    """
    if record["settings"].get("preset") != "paper":  # a run without these settings had them so
        record = record | {"settings": {"posterior": False, "labels": True} | record["settings"]}
    if record["format"] == 2:  # its hash also covered the agent's sentences
        return record | {"domain_hash": load_domain(folder).hash}, arrays
    if record["format"] != 1:
        return record, arrays
    # A domain's hash has changed since, as domains gained types and rules. So its data, slots and values decide.
    trained = load_domain(folder)
    if (trained.data_hash, trained.slots, trained.concepts) == (domain.data_hash, domain.slots, domain.concepts):
        record = record | {"domain_hash": domain.hash}
    if record["settings"].get("preset") != "paper":  # the paper's world model keeps no openings
        arrays = arrays | {"model.openings.lines": np.array(_openings(folder, domain.roles), bytes)}
    return record, arrays


def _openings(folder: Path, roles: Collection[str]) -> list[bytes]:
    """Format 1 kept no openings to plan from, so they are taken from the transcripts beside the checkpoint."""
    if not (path := folder / "transcripts.jsonl").is_file():
        return []
    openings = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            # A resumed run that crashed while it saved may have added later transcripts.
            if line.strip() and (transcript := json.loads(line)).get("format", 1) == 1:
                openings.append(json.dumps(_opening(transcript, roles)).encode())
        except (AttributeError, LookupError, TypeError, ValueError):
            raise AskwiseError(f"{path}:{number}: this is not a transcript. Repair or remove the line.") from None
    return openings


def _opening(transcript: Data, roles: Collection[str]) -> Data:
    goal, heard = transcript["goal"], transcript["opening"]["heard"]
    confidences, mentions = heard.get("confidence") or {}, {}
    for role, value in heard.get("inform", {}).items():
        if role in roles:
            mentions[role] = [fold(value) == fold(goal["constraints"].get(role, ANY)), confidences.get(role, 1)]
    act_type = heard["type"]
    if act_type not in ("request", "inform"):
        act_type = "inform" if mentions else "greeting"
    return {"goal": goal, "type": act_type, "mentions": mentions, "request": heard.get("request", [])}
