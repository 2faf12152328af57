"""Belief tracking on WOZ 2.0 (Wen et al., 2017; Mrksic et al., 2017; Apache-2.0), typed and labelled by its workers.

python benchmarks/woz.py --data DIR [--split validate] [--json]

DIR is the unpacked `woz2`. The domain is the ontology, with no synonyms or cues. The trained agent gets the 600
training dialogues as a table of examples. Each dialogue runs through one state, by the understander and the step,
with the recorded system's act in place of our own prompt. A value that the agent would check counts as its belief.
"""

import argparse
import csv
import json
import tempfile
from itertools import product
from pathlib import Path
from statistics import fmean

from measure import Targets

import askwise
from askwise.dialogue.agent_acts import Check, Question
from askwise.dialogue.world import Facts
from askwise.domain.wishes import exactly
from askwise.nlu.hypotheses import understand

ROLES, TOLD = ["food", "area", "price range"], ["name", "address", "phone", "postcode"]
PUBLISHED = "The Neural Belief Tracker has 84.4 and 91.6, and GLAD 88.1 and 97.1."


def slot_of(name):
    return name.replace(" ", "_")


def value_of(label):
    return {"dontcare": askwise.ANY, "center": "centre"}.get(label, label)


def read_dialogues(data, split):
    return [each["dialogue"] for each in json.loads((data / "data" / "woz" / f"woz_{split}_en.json").read_text())]


def write_domain(data, folder):
    """The table has every combination, so that no wish is given up for want of a row."""
    values = json.loads((data / "ontologies" / "ontology_dstc2_en.json").read_text())["informable"]
    rows = [[*each, *(f"Z{n}" for _ in TOLD)] for n, each in enumerate(product(*map(values.get, ROLES)))]
    with (folder / "table.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[*map(slot_of, ROLES), *TOLD], *rows])
    roles = {slot_of(role): {"optional": True} for role in ROLES}
    keys = {"format": 2, "roles": roles, "tasks": {"restaurant": {"table": "table.csv", "tell": TOLD}}}
    (folder / "domain.yaml").write_text(json.dumps(keys))


def prompt_of(turn):
    for act in turn["system_acts"]:
        if isinstance(act, list):
            return Check("confirm_question", slot_of(act[0]), exactly(value_of(act[1])))
        if act in ROLES:
            return Question("request", slot_of(act))
    return None


def goal_of(turn):
    labels = [(each["act"], *each["slots"][0]) for each in turn["belief_state"]]
    return {slot_of(slot): value_of(value) for act, slot, value in labels if act == "inform" and slot in ROLES}


def requests_of(turn):
    return {slot_of(value) for slot, value in turn["turn_label"] if slot == "request"}


def meanings_of(turn):
    """The corpus labels what a turn changes, so a value of the goal that is said again has to be added."""
    changed, text = {slot_of(slot) for slot, _ in turn["turn_label"]}, turn["transcript"].lower()
    given = [(slot, value) for slot, value in goal_of(turn).items() if slot in changed or value in text]
    return [askwise.Meaning("inform", *each) for each in given] + [
        askwise.Meaning("request", slot) for slot in sorted(requests_of(turn))
    ]


def write_examples(path, dialogues, domain):
    """A few labels have a value that the ontology lacks, and those turns are left out."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "meaning", "prompt"])
        for turn in (turn for dialogue in dialogues for turn in dialogue):
            meanings = meanings_of(turn)
            if all(each.value is None or domain.spelling(each.slot, each.value) for each in meanings):
                writer.writerow([turn["transcript"], "; ".join(map(str, meanings)), prompt_of(turn) or ""])


def track(agent, dialogue):
    """For each turn: the goal and the requests as they are believed, and as they are labelled."""
    domain, state = agent.domain, askwise.DialogueState()
    for turn in dialogue:
        state.agent_act = prompt_of(turn)
        meanings = understand(domain, agent.listener, turn["transcript"], state)
        agent.step.hear(state, meanings, Facts(domain.simulated_now))
        roles = {name: role for name, role in state.roles.items() if name in domain.roles}
        believed = {name: role.pending.value if role.pending else role.wish.value for name, role in roles.items()}
        asked = {each.slot for each in meanings if each.kind == "request" and each.slot in domain.answerable}
        yield {name: value for name, value in believed.items() if value}, goal_of(turn), asked, requests_of(turn)


def score(agent, dialogues):
    turns = [turn for dialogue in dialogues for turn in track(agent, dialogue)]
    return {
        "joint_goal": 100 * fmean(believed == goal for believed, goal, _, _ in turns),
        "request": 100 * fmean(asked == requests for _, _, asked, requests in turns),
    }


def agents(data):
    with tempfile.TemporaryDirectory() as name:
        write_domain(data, folder := Path(name))
        untrained = askwise.train(folder, manager="rule")
        write_examples(folder / "examples.csv", read_dialogues(data, "train"), untrained.domain)
        settings = {"understanding": "learned", "examples": folder / "examples.csv"}
        return {"untrained": untrained, "trained": askwise.train(folder, manager="rule", settings=settings)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["validate", "test"], default="test")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    scored = read_dialogues(given.data, given.split)
    results = {name: score(agent, scored) for name, agent in agents(given.data).items()}
    print(json.dumps(results, indent=2))
    if not given.json:
        print(PUBLISHED)
        (targets := Targets()).check("trained, joint goal", results["trained"]["joint_goal"], at_least=84.4)
        targets.exit()
