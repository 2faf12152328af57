"""Scores the default understander on the single-service dialogues of Schema-Guided Dialogue.

python benchmarks/sgd.py --data DIR --split NAME [--json]

DIR is laid out as the dataset's repository. A value that the user gives is `right` or `wrong` if it is taken without a
question, `asked` if it is put back to the user, and otherwise `missed`. A `spurious` one is taken without a question
for a slot that the turn does not give. The joint goal counts only values that were taken without a question, but
`after_checks` also those that were checked and right, to which a user would say yes.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measure import Targets
from sgd_data import HELD_OUT, TASK, Service, asks_yes_or_no, exchanges, read_split, same

from askwise import ANY

OUTCOMES = "right", "wrong", "spurious", "asked", "missed"


def agree(mine, gold):
    return mine.keys() == gold.keys() and all(same(value, gold[slot]) for slot, value in mine.items())


def value_events(service, exchange, heard, taken, checked):
    given = exchange.acts.get("INFORM", {})
    for slot, value in given.items():
        outcome = "asked" if slot in heard.inform else "missed"
        if slot in taken:
            outcome = "right" if same(taken[slot], value) else "wrong"
        yield "value", "dontcare" if value == "dontcare" else service.kinds[slot], outcome
        if slot in checked and same(checked[slot], value):
            yield ("needless check",)
    for slot, value in taken.items():
        if (
            slot not in given
            and not same(value, exchange.goal.get(slot))
            and not same(value, exchange.offered.get(slot))
        ):
            yield "value", "dontcare" if value == ANY else service.kinds[slot], "spurious"


def act_pairs(exchange, heard, is_picked):
    """For each act, whether it was said and whether it was heard. Each counts only where askwise could give it."""
    acts, kinds, yes_no = exchange.acts, {each.kind for each in heard.others}, asks_yes_or_no(exchange.system)
    no_more = "REQ_MORE" in exchange.system and "NEGATE" in acts  # which SGD does not count as a goodbye
    is_leaving, is_no, informs = (
        "GOODBYE" in acts or no_more,
        bool({"NEGATE", "NEGATE_INTENT"} & {*acts}),
        "INFORM" in acts,
    )
    is_denied = heard.type == "deny" or (is_no and (heard.type == "closing" or (informs and heard.type == "inform")))
    is_choosing = bool(exchange.offered) and not yes_no
    return {
        "affirm": (yes_no and bool({"AFFIRM", "AFFIRM_INTENT"} & {*acts}), yes_no and heard.type == "confirm_answer"),
        "negate": (yes_no and is_no, yes_no and is_denied),
        "request_alts": ("REQUEST_ALTS" in acts and not informs, heard.type == "another" and not informs),
        "select": ("SELECT" in acts, is_picked),
        "thank_you": (
            "THANK_YOU" in acts and not is_leaving,
            heard.type == "thanks" and not (is_choosing or is_leaving),
        ),
        "goodbye": ("GOODBYE" in acts, "bye" in kinds and not no_more),
    }


def play(service, dialogue):
    """A record for each of the user's turns, with the `events` to count."""
    known, state, mine, after_checks, theirs = {}, {}, {}, {}, {}
    for exchange in exchanges(dialogue):
        system, offered, text, acts, goal = exchange
        chat, is_staged = service.stage(exchange, known)
        start = time.process_time()
        turn = chat.reply(text)
        seconds = time.process_time() - start
        heard, given = turn.heard, acts.get("INFORM", {})
        values = {
            slot: value
            for slot, value in heard.inform.items()
            if slot in service.kinds and (value == ANY or value.lower() in service.values[slot])
        }
        checked = {slot: value for slot, value in values.items() if slot in heard.doubted}
        taken = {slot: value for slot, value in values.items() if slot not in checked}
        events = [("staged", is_staged), *value_events(service, exchange, heard, taken, checked)]

        is_named = any(slot in offered and same(taken[slot], goal.get(slot)) for slot in taken.keys() - known.keys())
        is_approved = heard.type in ("thanks", "closing", "confirm_answer") or TASK in heard.request or is_named
        is_picked = bool(offered) and not asks_yes_or_no(system) and is_approved
        events += [("act", name, *pair) for name, pair in act_pairs(exchange, heard, is_picked).items() if any(pair)]
        asked = {*heard.request, *(each.slot for each in heard.others if each.kind == "check")} - {TASK}
        for slot in {*acts.get("REQUEST", ()), *asked}:
            events.append(("act", "request", slot in acts.get("REQUEST", ()), slot in asked))
        if "CONFIRM" in system and ([*acts] == ["AFFIRM"] or "NEGATE" in acts):
            events.append(("consent", "AFFIRM" in acts, turn.result is not None))

        confirmed = {slot: value for slot, value in checked.items() if same(value, given.get(slot))}
        is_accepted = is_picked or (asks_yes_or_no(system) and heard.type == "confirm_answer")
        state |= {slot: value for slot, value in offered.items() if is_accepted and slot in goal} | taken
        known, theirs = known | taken | confirmed, theirs | given
        for name, said in ("said_values", mine), ("after_checks", after_checks):
            said |= taken | (confirmed if said is after_checks else {})
            # The user may have repeated a value of an offer, which SGD does not count as giving it.
            own = {slot: value for slot, value in said.items() if slot in theirs or not same(value, goal.get(slot))}
            events.append(("joint", name, agree(own, theirs)))
        events.append(("joint", "sgd_state", agree(state, goal)))
        record = {"system": system, "text": text, "acts": acts, "heard": str(heard), "checked": checked}
        yield record | {"events": events, "seconds": seconds}


def ratio(part, whole):
    return round(part / whole, 3) if whole else None


def scores(right, heard, gold):
    return {"n": gold, "p": ratio(right, heard), "r": ratio(right, gold), "f1": ratio(2 * right, heard + gold)}


def figures(records):
    counts = Counter(event for record in records for event in record["events"])

    def of_values(kinds):
        n = {outcome: sum(counts["value", kind, outcome] for kind in kinds) for outcome in OUTCOMES}
        return scores(n["right"], n["right"] + n["wrong"] + n["spurious"], sum(n.values()) - n["spurious"]) | n

    def of_act(name):
        both, only_heard, only_said = (counts["act", name, *pair] for pair in ((1, 1), (0, 1), (1, 0)))
        return scores(both, both + only_heard, both + only_said)

    def share(*key):
        return ratio(counts[*key, True], counts[*key, True] + counts[*key, False])

    kinds, acts = (sorted({event[1] for event in counts if event[0] == group}) for group in ("value", "act"))
    dialogues = {record["dialogue"] for record in records}
    silent = {r["dialogue"] for r in records for event in r["events"] if event[-1] in ("wrong", "spurious")}
    needless = counts["needless check",]
    return {
        "dialogues": len(dialogues),
        "turns": len(records),
        "staged": share("staged"),
        "milliseconds": np.percentile([1000 * each["seconds"] for each in records] or [0], [50, 95]).round(1).tolist(),
        "values": {"all": of_values(kinds)} | {kind: of_values([kind]) for kind in kinds},
        "acts": {name: of_act(name) for name in acts},
        "joint_goal": {name: share("joint", name) for name in ("said_values", "after_checks", "sgd_state")},
        "dialogues_with_a_silent_error": ratio(len(silent), len(dialogues)),
        "right_values_checked": ratio(needless, needless + of_values(kinds)["right"]),
        "books_on_plain_yes": share("consent", True),
        "bookings_on_no": counts["consent", False, True],
    }


def score(data, split, held_out=False, limit=None):
    records = []
    for name, (schema, dialogues) in read_split(data, split).items():
        if name in HELD_OUT or not held_out:
            service = Service(schema, dialogues)
            for dialogue in dialogues[:limit]:
                records += [
                    each | {"service": name, "dialogue": dialogue["dialogue_id"]} for each in play(service, dialogue)
                ]
    return records


def summary(records, data):
    result = figures(records) | {"services": {}}
    for name in dict.fromkeys(record["service"] for record in records):
        own = figures([record for record in records if record["service"] == name])
        result["services"][name] = {"turns": own["turns"], "value_f1": own["values"]["all"]["f1"], **own["joint_goal"]}
    if (path := Path(data, "train", "schema.json")).exists():
        seen = {each["service_name"] for each in json.loads(path.read_bytes())}
        result["seen_in_train"] = figures([record for record in records if record["service"] in seen])
        result["not_in_train"] = figures([record for record in records if record["service"] not in seen])
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--split", required=True)
    parser.add_argument("--held-out", action="store_true", help="only the services of train that the model never saw")
    parser.add_argument("--limit", type=int, help="dialogues of each service")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    result = summary(score(given.data, given.split, given.held_out, given.limit), given.data)
    if given.json:
        return print(json.dumps(result, indent=1))
    targets = Targets()
    targets.check("joint goal", result["joint_goal"]["said_values"], at_least=0.77)
    targets.check("joint goal after checks", result["joint_goal"]["after_checks"], at_least=0.75)
    targets.check("dialogues with a silently wrong value", result["dialogues_with_a_silent_error"], at_most=0.04)
    targets.check("right values that are checked", result["right_values_checked"], at_most=0.15)
    targets.check("plain yeses that book", result["books_on_plain_yes"], at_least=0.95)
    targets.check("refusals that book", result["bookings_on_no"], at_most=0)
    for act in "request", "goodbye":
        targets.check(f"{act} F1", result["acts"][act]["f1"], at_least=0.9)
    return targets.exit()


if __name__ == "__main__":
    main()
