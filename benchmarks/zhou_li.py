"""The claims of Zhou and Li, each as a table over ten seeds. Needs the benchmark's data.

python benchmarks/zhou_li.py --out DIR [figure4] [planning] [world_model] [errors] [text] [exploration] [extension]

Finished runs are kept in DIR.
"""

from statistics import fmean

from comparisons import DATA, EXAMPLES, NO_CURVE, compare, run_parts

import askwise

DQN, DDQ = {"manager": "dqn"}, {"manager": "ddq"}
SHORTER = {"epochs": 300, "evaluate_every": 5}
EARLY = 25, 100  # epochs


def paper(out, name, entries, settings, dialogues=2000):
    keys = {"domain": "miulab-movie", "dialogues": dialogues, "baselines": [], "set": {"preset": "paper", **settings}}
    report(*compare(out, name, keys | {"entries": entries}))


def report(entries, curves):
    """Each entry's lead is over the first."""
    first = next(iter(entries))
    print(f"| Entry | Success in epochs {EARLY[0]} to {EARLY[1]} | Reward over {first} |")
    for name, entry in entries.items():
        if not entry["settings"].get("epochs"):  # a baseline
            continue
        every, points = entry["settings"]["evaluate_every"], [fmean(each) for _, each in sorted(curves[name].items())]
        early = f"{fmean(points[EARLY[0] // every : EARLY[1] // every + 1]):.3f}" if every else ""
        print(f"| {name} | {early} | {lead(entry, first) if name != first else ''} |", flush=True)


def lead(entry, other):
    return "{value:+.1f} ({low:+.1f} to {high:+.1f})".format(**entry["lead"][other])


def figure4(out):
    report(*compare(out, "figure4", EXAMPLES / "figure4.yaml"))


def planning(out):
    """Every K makes as many updates as one pass over a full buffer has."""
    entries = {"DQN": DQN} | {f"DDQ({k})": DDQ | {"set": {"k": k}} for k in (2, 5, 10, 20, 50, 200, 700)}
    paper(out, "planning", entries, SHORTER | {"updates": 312})


def world_model(out):
    entries = {"learned": DDQ, "true": DDQ | {"set": {"plan_with": "user"}}}
    entries |= {"frozen": DDQ | {"set": {"freeze_world_model": True}}, "none": DQN}
    paper(out, "world_model", entries, SHORTER | {"updates": 312})


def errors(out):
    for rate in 0.1, 0.2:
        channel = {"simulation.channel.error_rate": rate, "simulation.channel.error_kind": "mixed"}
        paper(out, f"errors-{rate}", {"DQN": DQN, "DDQ(10)": DDQ}, NO_CURVE | channel)


def text(out):
    """The paper's whole loop: the SC-LSTM words the user, and the bi-LSTM reads that."""
    loop = {"simulation.text": True, "understanding": "learned", "generation": "learned"}
    paper(out, "text", {"DQN": DQN, "DDQ(10)": DDQ}, NO_CURVE | loop, dialogues=500)


def exploration(out):
    """The default learner, with each way of exploring."""
    ways = {
        "epsilon": {"exploration": "epsilon", "epsilon": 0.1, "planning_epsilon": 0.1},
        "epsilon in planning alone": {"exploration": "epsilon", "planning_epsilon": 0.1},
        "Thompson": {},
    }
    entries = {name: DDQ | {"set": settings} for name, settings in ways.items()}
    keys = {"domain": "miulab-movie", "real_dialogues": 100, "dialogues": 2000, "set": NO_CURVE, "baselines": []}
    report(*compare(out, "exploration", keys | {"entries": entries}))


def extension(out):
    """The hotels gain the roles `stars` and `type`. Then an agent of `movie` moves to the benchmark."""
    table, roles = DATA / "multiwoz" / "hotel_db.json", ["area", "internet", "parking", "pricerange"]
    for name, ask in ("fewer", roles), ("more", [*roles, "stars", "type"]):
        askwise.init(table, out / name, ask=ask, tell=["name", "phone"], overwrite=True)
    for name, earlier, later in ("hotels", out / "fewer", "./more"), ("movie", "movie", "miulab-movie"):
        if not (source := out / f"agent-{name}").exists():
            askwise.train(earlier, source, real_dialogues=100, settings=NO_CURVE)
        # Both start with two dialogues, so that the curves can tell them apart at all.
        keys = {"domain": later, "real_dialogues": 32, "dialogues": 2000, "baselines": []}
        keys["set"] = {"warm_start": 2, "evaluation_dialogues": 500}
        keys["entries"] = {"fresh": {}, "extended": {"set": {"source": str(source.resolve())}}}
        entries, curves = compare(out, f"extension-{name}", keys, curve="reward")
        for entry in entries:
            print(entry, {at: f"{fmean(each):.1f}" for at, each in curves[entry].items()})
        print("Reward over fresh:", lead(entries["extended"], "fresh"), flush=True)


if __name__ == "__main__":
    run_parts(figure4, planning, world_model, errors, text, exploration, extension)
