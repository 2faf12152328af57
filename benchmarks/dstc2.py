"""Reads DSTC2's raw calls, and writes the observation files again with the n-best lists that the calls hold."""

import csv
import json
import math
import os
import tarfile
from collections import Counter, defaultdict
from pathlib import Path

DSTC2 = Path(os.environ["ASKWISE_DATA"]) / "dstc2"
SCORED = "area", "food", "pricerange"


def raw_calls(split):
    """Call id to its turns, each as the log's turn and the label's."""
    files = defaultdict(dict)
    with tarfile.open(DSTC2 / f"calls_{split}.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                content = json.load(archive.extractfile(member))
                for turn in content["turns"]:
                    turn.get("input", {}).pop("batch", None)
                files[content["session-id"]][Path(member.name).stem] = content["turns"]
    return {call: list(zip(parts["log"], parts["label"], strict=True)) for call, parts in files.items()}


def prompts(turn):
    """Concept to the value that the system verified, or to None if it asked."""
    found = {}
    for act in turn["output"]["dialog-acts"]:
        for slot, value in act["slots"]:
            if act["act"] == "request":
                found[value] = None
            elif act["act"] == "select":
                found[slot] = None
            elif act["act"] == "expl-conf":
                found[slot] = value
    return found


def results(turn):
    """Concept to each symbol's summed live SLU score. "Don't care", yes and no belong to the prompted concept."""
    prompted, scores = prompts(turn), defaultdict(Counter)
    for hypothesis in turn["input"]["live"]["slu-hyps"]:
        symbols = {}
        for act in hypothesis["slu-hyp"]:
            for slot, value in act["slots"] if act["act"] == "inform" else ():
                for concept in prompted if slot == "this" else [slot]:
                    symbols.setdefault(concept, value)
        for act in hypothesis["slu-hyp"]:
            if act["act"] in ("affirm", "negate"):
                symbols |= {c: "yes" if act["act"] == "affirm" else "no" for c, value in prompted.items() if value}
        for concept, symbol in symbols.items():
            scores[concept][symbol] += hypothesis["score"]
    return {concept: [(v, round(min(s, 1), 6)) for v, s in each.most_common()] for concept, each in scores.items()}


def rows_of(name):
    return list(csv.DictReader((DSTC2 / f"{name}.csv").read_text().splitlines()))


def write(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def with_nbest(rows, calls):
    """`heard` and `confidence` stay as published; the other symbols of that turn are added."""
    return [
        row
        | {
            "nbest": json.dumps(
                results(calls[row["call"]][int(row["turn"])][0]).get(row["concept"], []) if row["heard"] else []
            )
        }
        for row in rows
    ]


def hypotheses(turn):
    """The live recogniser's texts. Its scores are log-probabilities."""
    return [(each["asr-hyp"], round(math.exp(each["score"]), 5)) for each in turn["input"]["live"]["asr-hyps"]]


def with_words(split, calls):
    """A row for every turn and scored concept: the published ones, and silent ones for the rest."""
    rows = rows_of(f"observations_{split}") + rows_of(f"insertions_{split}")
    published, blank = (
        {(row["call"], int(row["turn"]), row["concept"]): row for row in rows},
        dict.fromkeys(rows[0], ""),
    )
    return [
        published.get(
            (call, number, concept), blank | {"call": call, "turn": number, "concept": concept, "prompt": "open"}
        )
        | {"hypotheses": json.dumps(hypotheses(turn))}
        for call, turns in calls.items()
        for number, (turn, _) in enumerate(turns)
        for concept in SCORED
    ]


def ontology():
    values = json.loads((DSTC2 / "ontology_dstc2.json").read_text())["informable"]
    return {concept: [*values[concept], "dontcare"] for concept in SCORED}
