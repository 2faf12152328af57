"""Understanding: act-slot-value F1 on the DSTC2 dev utterances, and success through text against success in acts.

    python benchmarks/understanding.py [--tuning]

With --tuning the learned understander trains on four fifths of the train calls and is scored on the rest, and the
held-out phrasings stay unread.
"""

import csv
import gzip
import json
import sys
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

import yaml
from dstc2 import DSTC2
from measure import ONE_TASK, Targets

import askwise
from askwise.dialogue.agent_acts import Check, Inform, Question
from askwise.domain.wishes import exactly
from askwise.english.understanding.lexical import Lexical

PHRASINGS = Path(__file__).parent / "phrasings"
targets = Targets()
KINDS = {"affirm": "yes", "negate": "no", "ack": "ok", "thankyou": "thanks", "reqalts": "another", "reqmore": "help"}
KINDS |= {"deny": "refuse", "confirm": "check"}
SLOTS = {"addr": "address", "this": None}
TOLD = ["name", "address", "phone", "postcode", "signature"]


def utterances(split):
    with gzip.open(DSTC2 / f"utterances_{split}.jsonl.gz", "rt") as file:
        return [json.loads(line) for line in file]


def meanings(utterance):
    """Every DSTC2 act has a kind of ours, so nothing is left out of the score."""
    found = set()
    for act in utterance["semantics"]:
        slot, value = act["slots"][0] if act["slots"] else (None, None)
        slot, value = (value, None) if slot == "slot" else (slot, value)
        found.add(
            (KINDS.get(act["act"], act["act"]), SLOTS.get(slot, slot), askwise.ANY if value == "dontcare" else value)
        )
    return found


def prompt(utterance):
    for act in utterance["system_acts"]:
        if act["act"] in ("request", "expl-conf", "select", "offer"):
            slot, value = act["slots"][0]
            if act["act"] == "request":
                return Question("request", value)
            value = askwise.ANY if value == "dontcare" else value
            return (
                Inform("inform", {slot: value})
                if act["act"] == "offer"
                else Check("confirm_question", slot, exactly(value))
            )
    return None


def write_domain(folder):
    """The challenge's ontology, with no synonyms or cues of ours."""
    values = json.loads((DSTC2 / "ontology_dstc2.json").read_text())["informable"]
    names = values.pop("name")
    with (folder / "table.csv").open("w", newline="") as file:
        rows = ([name, *(each[n % len(each)] for each in values.values()), *"xxxx"] for n, name in enumerate(names))
        csv.writer(file).writerows([["name", *values, *TOLD[1:]], *rows])
    keys = {"format": 1, "table": "table.csv", "ask": list(values), "tell": TOLD}
    (folder / "domain.yaml").write_text(
        yaml.safe_dump(keys | {"concepts": {k: {"values": v} for k, v in values.items()}})
    )


def write_examples(path, train):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "meaning", "prompt"])
        for each in train:
            meaning = "; ".join(str(askwise.Meaning(*item)) for item in sorted(meanings(each), key=str))
            writer.writerows([each[kind], meaning, prompt(each) or ""] for kind in ("transcript", "asr"))


def f1(understander, domain, test, kind, errors=None):
    """Guesses that the agent would put to the user, and its own wish to book, are no claims about the utterance."""
    counts = Counter()
    for each in test:
        act = prompt(each)
        state = askwise.DialogueState(agent_act=act, told=act.inform if act and act.type == "inform" else {})
        found = {
            meaning[:3]
            for meaning in understander.understand(each[kind], state)
            if meaning.kind != "maybe" and meaning.slot != domain.booking_slot
            if not (meaning.value and meaning.slot)
            or meaning.value in domain.row_names["name"]
            or (meaning.slot != "name" and domain.spelling(meaning.slot, meaning.value))
        }
        true = meanings(each)
        counts.update(right=len(found & true), found=len(found), true=len(true))
        if errors is not None and found != true:
            errors[each[kind], str(found - true), str(true - found)] += 1
    return 2 * counts["right"] / (counts["found"] + counts["true"])


def dstc2(tuning):
    train = utterances("train")
    if tuning:
        train, test = (
            [u for u in train if (zlib.crc32(u["call"].encode()) % 5 == 0) == side] for side in (False, True)
        )
    else:
        test = utterances("dev")
    with tempfile.TemporaryDirectory() as name:
        write_domain(folder := Path(name))
        write_examples(folder / "examples.csv", train)
        start = time.perf_counter()
        agent = askwise.train(
            folder, manager="rule", settings={"understanding": "learned", "examples": folder / "examples.csv"}
        )
        targets.check("Training the learned understander, seconds", time.perf_counter() - start, at_most=180)
    for kind, least in ("transcript", 0.95), ("asr", 0.80):
        print(f"Lexical F1 on {kind}: {f1(Lexical(agent.domain), agent.domain, test, kind):.3f}")
        targets.check(f"Learned F1 on {kind}", f1(agent.understander, agent.domain, test, kind), at_least=least)


def through_text():
    for domain in "movie", "tourist":
        for manager, understanding in (None, "lexical"), ("rule", "lexical"), (None, "learned"):
            agent = askwise.train(domain, manager=manager, settings=ONE_TASK | {"understanding": understanding})
            acts, text = askwise.evaluate(agent), askwise.evaluate(agent, phrasings=PHRASINGS / f"{domain}.yaml")
            name = f"{domain}, {agent.settings['manager']}, {understanding}"
            print(name, *(f"{each['success']:.3f} in {each['turns']:.1f} turns" for each in (acts, text)), sep="; ")
            targets.check(f"{name}: success lost in text", acts["success"] - text["success"], at_most=0.03)


if __name__ == "__main__":
    dstc2(tuning := "--tuning" in sys.argv)
    if not tuning:
        through_text()
    targets.exit()
