import csv
import json
import subprocess
import sys

import pytest


@pytest.mark.thorough
def test_train_then_evaluate(cli, tmp_path):
    trained = cli("train", "movie", "--real-dialogues", 17, "--set", "K=3", "--set", "sweeps=1", "--out", "agent")
    assert "17 of 17 real dialogues, success" in trained.stderr
    assert "\nagent  " in trained.stdout
    result = json.loads(cli("evaluate", "agent", "--json").stdout)
    assert f"{result['success']:.3f} +/-" in trained.stdout
    assert (result["real_dialogues"], result["dialogues"], result["settings"]["k"]) == (17, 2000, 3)
    assert (result["simulator"]["user"], len(result["data_hash"])) == ("goal", 64)
    with (tmp_path / "agent/curve.csv").open() as file:
        assert [row["real_dialogues"] for row in csv.DictReader(file)] == ["10", "15", "17"]
    assert (tmp_path / "agent/curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.thorough
def test_saved_agent_can_be_tried_under_noise(cli):
    clean = json.loads(cli("train", "movie", "--manager", "rule", "--out", "agent", "--json").stdout)
    noisy = ("evaluate", "agent", "--set", "simulation.channel.error_rate=0.4")
    assert json.loads(cli(*noisy, "--json").stdout)["success"] < clean["success"] - 0.3
    assert "[heard: " in cli(*noisy, "--show", 3).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "nowhere"], "there is no agent here"),
        (["train", "movie", "--out", "file"], "is a file"),
        (["train", "movie", "--out", "file/agent"], "file/agent: Not a directory"),
        (["train", "movie", "--out", "agent", "--set", "k"], "Write --set KEY=VALUE"),
        (["train", "file", "--out", "agent"], "not a domain file"),
        (["data", "fetch", "miulab"], 'Did you mean "miulab-movie"?'),
    ],
)
def test_mistake_gets_one_line(cli, tmp_path, arguments, message):
    (tmp_path / "file").touch()
    (line,) = cli(*arguments, status=1).stderr.splitlines()
    assert message in line


def test_text_that_the_terminal_cannot_show_is_escaped(cli, make_domain):
    folder = make_domain(table="name,food,area,phone\n北京,a,b,c\n")
    assert r"\u5317" in cli("train", folder, "--manager", "rule", "--out", "agent", PYTHONIOENCODING="ascii").stdout


def imported_by(code, tmp_path):
    code = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_help_imports_nothing_heavy_and_running_an_agent_needs_neither_jax_nor_numba(trained, tmp_path):
    modules = imported_by("from askwise.cli import app; app(['train', '--help'])", tmp_path)
    assert not {"numpy", "jax"} & modules
    for name in trained("movie", None), trained("tourist", "pomdp"):
        modules = imported_by(f"import askwise; askwise.evaluate(askwise.Agent.load('{name}'), 5)", tmp_path)
        assert not {"jax", "numba"} & modules
