"""`askwise compare`, and the statistics in its report."""

import csv
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from deadlines import killed_after

import askwise
from askwise import AskwiseError
from askwise.experiments.statistics import estimate, improvement, interquartile_mean

EXAMPLES = Path(__file__).parent.parent / "examples"
EXPERIMENT = """\
format: 1
domain: {domain}
seeds: 3
dialogues: 60
real_dialogues: 12
set: {{simulation.held_out: 0.4}}
entries:
  tiny: {{manager: dqn, preset: paper, set: {{evaluation_dialogues: 5}}}}
  popular: {{manager: popular_roles, set: {{least_share: 0.2}}}}
"""
TABLE = "name,food,area,phone\n" + "".join(f"<script>{n},f{n % 3},a{n % 2},{n}\n" for n in range(10))
OWN = [EXAMPLES / "popular_roles.py"]


@pytest.fixture(scope="module")
def compared(make_domain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    (folder / "e.yaml").write_text(EXPERIMENT.format(domain=make_domain(table=TABLE)))
    return folder, askwise.compare(folder / "e.yaml", folder / "out", own_managers=OWN)


def figures(summary):
    runs = {name: entry["runs"] for name, entry in summary["entries"].items()}
    return {name: [run | {"cpu_seconds": None} for run in each] for name, each in runs.items()}


def test_every_seed_is_listed_with_its_final_policy_and_what_it_depends_on(compared):
    folder, summary = compared
    rows = list(csv.DictReader((folder / "out" / "results.csv").read_text().splitlines()))
    assert [(row["entry"], row["seed"]) for row in rows] == [
        (name, seed) for name in ("tiny", "popular", "script", "rule", "random", "entropy") for seed in "012"
    ]
    assert [row["real_dialogues"] for row in rows[::3]] == ["12", "12", "0", "0", "0", "10"]
    domain = re.search("domain: (.*)", (folder / "e.yaml").read_text())[1]
    alone = askwise.train(
        domain, manager="dqn", preset="paper", seed=1, real_dialogues=12, settings={"simulation.held_out": 0.4}
    )
    assert float(rows[1]["reward"]) == askwise.evaluate(alone, 60, seed=1)["reward"]
    assert (rows[1]["warm_start"], rows[1]["user_version"], rows[1]["data_hash"]) == ("6", "3", alone.domain.data_hash)
    rewards = {name: [float(row["reward"]) for row in rows if row["entry"] == name] for name in ("rule", "script")}
    wins = [(ours > theirs) + (ours == theirs) / 2 for ours in rewards["rule"] for theirs in rewards["script"]]
    assert summary["entries"]["rule"]["improvement"]["script"]["value"] == pytest.approx(sum(wins) / 9)


@pytest.mark.thorough
def test_example_filters_planned_dialogues_in_a_comparison(tmp_path):
    text = (EXAMPLES / "discriminator.yaml").read_text().replace("seeds: 3", "seeds: 1").replace(": 50", ": 12")
    (tmp_path / "e.yaml").write_text(f"{text}baselines: [random]\ndialogues: 300\n")
    entries = askwise.compare(tmp_path / "e.yaml", tmp_path / "out", own_managers=[EXAMPLES / "discriminator.py"])
    filtered, random = (entries["entries"][name]["runs"][0] for name in ("filtered", "random"))
    assert (filtered["real_dialogues"], filtered["reward"] > random["reward"] + 1) == (12, True)


def test_report_loads_nothing_and_the_table_stays_text(compared):
    page = (compared[0] / "out" / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "The first failure" in page
    assert not re.search('<script|src="(?!data:)|href=', page)


def test_unlike_results_are_refused(compared):
    folder, _ = compared
    text = (folder / "e.yaml").read_text()
    for changed, message in [
        (text.replace("held_out: 0.4", "held_out: 0.2"), "has another simulator"),
        (re.sub("domain: .*", "domain: movie", text), "has another data_hash"),
        (text.replace("evaluation_dialogues: 5", "simulation.max_exchanges: 5"), "f.yaml:8: .* unlike the others"),
    ]:
        (folder / "f.yaml").write_text(changed)
        with pytest.raises(AskwiseError, match=message):
            askwise.compare(folder / "f.yaml", folder / "out", own_managers=OWN)


def test_experiment_file_alone_runs_no_code(compared):
    with pytest.raises(AskwiseError, match=r"e.yaml:9: .*add --with popular_roles.py"):
        askwise.compare(compared[0] / "e.yaml", compared[0] / "other")


@pytest.mark.thorough
def test_interrupted_comparison_goes_on_without_redoing_runs(compared, cli, tmp_path):
    arguments = ["compare", compared[0] / "e.yaml", "--with", OWN[0], "--out", tmp_path / "out", "--json"]
    command = [sys.executable, "-m", "askwise", *map(str, arguments), "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, killed_after(process):
        assert [process.stderr.readline() for _ in "123"][-1].startswith("2 of 18")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/runs/*.json")}
    assert (process.returncode, 2 <= len(kept) < 18) == (130, True)
    assert figures(json.loads(cli(*arguments).stdout)) == figures(compared[1])
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


@pytest.mark.thorough
def test_local_ray_cluster_gives_the_numbers_of_the_pool(compared, cli):
    done = cli("compare", compared[0] / "e.yaml", "--with", OWN[0], "--out", "out", "--ray", "local", "--json")
    assert figures(json.loads(done.stdout)) == figures(compared[1])


@pytest.mark.thorough
def test_own_manager_cannot_overspend_also_through_gymnasium(tmp_path):
    (tmp_path / "greedy.py").write_text(
        "def train(practice):\n  env = practice.env()\n  while True:\n    env.reset(), env.step(0)"
    )
    (tmp_path / "e.yaml").write_text(
        "format: 1\ndomain: movie\nseeds: 1\nreal_dialogues: 4\nentries: {g: {manager: greedy}}"
    )
    with pytest.raises(AskwiseError, match=r"entry g, seed 0: its file failed at line 4 .*budget of 4"):
        askwise.compare(tmp_path / "e.yaml", tmp_path / "out", own_managers=[tmp_path / "greedy.py"])
    assert not (tmp_path / "out" / "report.html").exists()


def test_statistics_by_hand():
    assert estimate(interquartile_mean, [0, 2, 4, 100])["value"] == 3
    assert estimate(improvement, [1, 2], [0, 2])["value"] == (1 + 0 + 1 + 0.5) / 4
    assert estimate(interquartile_mean, [5, 5]) == {"value": 5, "low": 5, "high": 5}


def test_cluster_with_another_version_is_explained(compared, cli, tmp_path):
    """A stand-in for Ray raises what Ray does."""
    stand_in = """
class exceptions:
    class RayError(Exception): pass
def init(*_, **__):
    raise RuntimeError("Version mismatch: The cluster was started with Ray: 2.40.0")
"""
    (tmp_path / "ray.py").write_text(stand_in)
    arguments = compared[0] / "e.yaml", "--with", OWN[0], "--out", "out", "--ray", "auto"
    assert "same versions of Ray" in cli("compare", *arguments, status=1, PYTHONPATH=str(tmp_path)).stderr


@pytest.mark.thorough
def test_run_is_done_again_when_a_file_that_its_manager_imports_has_changed(cli, make_domain, tmp_path):
    experiment = f"format: 1\ndomain: {make_domain()}\nseeds: 1\ndialogues: 5\nbaselines: []\n"
    (tmp_path / "e.yaml").write_text(experiment + "entries: {mine: {manager: mine}}\n")
    (tmp_path / "mine.py").write_text("from helper import train\n")
    arguments = "compare", "e.yaml", "--with", "mine.py", "--out", "out"
    for change, runs in ("", 1), ("", 0), ("# changed\n", 1):
        (tmp_path / "helper.py").write_text(OWN[0].read_text() + change)
        assert f"{runs} run(s) to do" in cli(*arguments, PYTHONPATH=str(tmp_path)).stderr
