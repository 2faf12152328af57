"""Where people differ: the real goals of three services of Schema-Guided Dialogue, and three kinds of user on `movie`.

python benchmarks/populations.py --data DIR [--seeds 10] [services] [kinds]

DIR holds SGD's train split (Rastogi et al., 2020; CC BY-SA 4.0). Every dialogue is simulated. The services and the
kinds of user were chosen before anything was trained on them.
"""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path
from statistics import fmean

from loky import get_reusable_executor
from scipy import stats
from sgd_data import read_split

import askwise

SERVICES = {"Restaurants_1": "FindRestaurants", "Hotels_1": "SearchHotel", "Movies_1": "FindMovies"}
HABITS = "over_answer_rate", "reserve_rate", "browse_rate", "ask_first_rate", "decline_rate", "change_rate"
KINDS = {  # the share of optional roles that they care about, and their habits
    "hurried": (0.2, (0.6, 0.1, 0.02, 0.05, 0.02, 0.15)),
    "browsing": (0.3, (0.1, 0.7, 0.6, 0.6, 0.4, 0.32)),
    "fussy": (0.9, (0.1, 0.8, 0.15, 0.29, 0.3, 0.5)),
}
BASELINES, DIALOGUES = ("rule", "random", "entropy"), 1000


def write_domain(folder, schema, dialogues, search):
    """The table is all that the search returned. A goal is a dialogue's last search, with what its user asked about."""
    (intent,) = (each for each in schema["intents"] if each["name"] == search)
    roles, rows, goals = [*intent["required_slots"], *intent["optional_slots"]], {}, []
    told = [slot for slot in intent["result_slots"] if slot not in roles]
    for dialogue in dialogues:
        frames = [turn["frames"][0] for turn in dialogue["turns"]]
        if calls := [each for each in frames if each.get("service_call", {}).get("method") == search]:
            rows |= {json.dumps(row): row for each in calls for row in each["service_results"]}
            asked = {slot for each in frames for slot in each.get("state", {}).get("requested_slots", ())}
            wishes = {slot: value for slot, value in calls[-1]["service_call"]["parameters"].items() if slot in roles}
            goals.append({"constraints": wishes, "questions": sorted(asked & {*told})})
    told.sort(key=lambda slot: not slot.endswith("name"))
    keys = {
        "format": 2,
        "goals": "goals.jsonl",
        "roles": {r: {"optional": r in intent["optional_slots"]} for r in roles},
    }
    keys["tasks"] = {"booking": {"table": "table.json", "tell": told, "books": True}}
    folder.mkdir()
    (folder / "table.json").write_text(json.dumps([*rows.values()]))
    (folder / "goals.jsonl").write_text("\n".join(map(json.dumps, goals)))
    (folder / "domain.yaml").write_text(json.dumps(keys))
    return len(rows), len(goals)


def overrides(kind):
    share, habits = KINDS[kind]
    rates = {f"simulation.goal_user.{name}": rate for name, rate in zip(HABITS, habits, strict=True)}
    return rates | {"simulation.constraint_rate": share}


def run(domain, manager, seed, own, others):
    """The reward with each of the `others`."""
    with tempfile.TemporaryDirectory() as folder:
        settings = own | ({"evaluate_every": 0} if manager == "ddq" else {})
        askwise.train(domain, folder, manager=manager, seed=seed, settings=settings)
        return [askwise.evaluate(askwise.Agent.load(folder, each), DIALOGUES, seed)["reward"] for each in others]


def report(name, domain, seeds, own, others):
    pool, managers = get_reusable_executor(2), ("ddq", *BASELINES)
    jobs = {key: pool.submit(run, domain, *key, own, [*others.values()]) for key in product(managers, range(seeds))}
    for place, met in enumerate(others):
        rewards = {manager: [jobs[manager, seed].result()[place] for seed in range(seeds)] for manager in managers}
        best = max(BASELINES, key=lambda each: fmean(rewards[each]))
        low, high = stats.ttest_rel(rewards["ddq"], rewards[best]).confidence_interval()
        means = ", ".join(f"{manager} {fmean(each):.1f}" for manager, each in rewards.items())
        print(f"{name}{met}: {means}; ddq over {best} {(low + high) / 2:+.1f} ({low:+.1f} to {high:+.1f})", flush=True)


def services(arguments):
    split = read_split(arguments.data, "train")
    for name, search in SERVICES.items():
        with tempfile.TemporaryDirectory() as scratch:
            rows, goals = write_domain(folder := Path(scratch, name), *split[name], search)
            report(f"{name}, {rows:,} rows and {goals} goals", folder, arguments.seeds, {}, {"": {}})


def kinds(arguments):
    for kind in KINDS:
        others = {f", with {each}": overrides(each) for each in KINDS}
        report(f"trained with {kind}", "movie", arguments.seeds, overrides(kind), others)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    for part in given.parts or ("services", "kinds"):
        {"services": services, "kinds": kinds}[part](given)
