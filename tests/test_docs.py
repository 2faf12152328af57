"""The manual's examples run, and its tables keep up with the code."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

import askwise
from askwise.experiments.plan import read_plan
from askwise.learn.settings import BaselineSettings, BayesSettings, HybridSettings, PaperSettings

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("python.md", "request(moviename)"),
        ("gymnasium.md", "turns, reward"),
        ("learning.md", "10 real dialogues"),
        ("environments.md", "success 1.0"),
        ("bookings.md", "A7"),
        ("words.md", "thai"),
        ("chat.md", "7:30 pm. Your code is A17."),
        ("understanding.md", "numberofpeople=4"),
    ],
)
def test_python_examples_run(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("keys", blocks("domains.md", "yaml")[:2], ids=["short", "long"])
def test_domain_examples_give_a_working_agent(make_domain, keys):
    agent = askwise.train(make_domain(keys.replace("restaurants.csv", "table.csv")), manager="rule")
    assert askwise.evaluate(agent, 200)["success"] == 1


@pytest.mark.thorough
def test_tutorial_runs_and_prints_what_it_shows(tmp_path):
    shutil.copytree(DOCS.parent / "examples", tmp_path / "examples")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "\n".join(blocks("tutorial.md", "sh"))
    printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=os.environ | path, encoding="utf-8")
    assert [line for line in "".join(blocks("tutorial.md", "text")).splitlines() if line not in printed] == []


def test_phrasings_example_is_understood(make_domain, tmp_path):
    (tmp_path / "p.yaml").write_text(blocks("understanding.md", "yaml")[0])
    assert (
        askwise.evaluate(askwise.train(make_domain(), manager="rule"), 50, phrasings=tmp_path / "p.yaml")["success"]
        > 0.8
    )


def test_experiment_files_are_valid(data, tmp_path):
    (tmp_path / "e.yaml").write_text(blocks("comparing.md", "yaml")[0])
    examples = DOCS.parent / "examples"
    for path in tmp_path / "e.yaml", *examples.glob("*.yaml"):
        assert len(read_plan(path, [examples / "popular_roles.py", examples / "discriminator.py"])[1]) >= 12


def test_confirmer_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    askwise.train("tourist", "agent", manager="rule")
    askwise.fit("agent/transcripts.jsonl", "policy")
    exec("\n".join(blocks("confirmer.md", "python")), {})
    assert re.fullmatch("The town is Austin.*\nsubmit Austin\n.*\nTesero\n", capsys.readouterr().out)


def test_every_setting_is_documented():
    page = (DOCS / "training.md").read_text(encoding="utf-8")
    names = PaperSettings.model_fields | HybridSettings.model_fields | BaselineSettings.model_fields
    names |= BayesSettings.model_fields
    assert [name for name in names if f"| `{name}` |" not in page] == [
        "manager",
        "preset",
        "seed",
        "store",
        "source",
        "source_dialogues",
    ]


def test_readmes_conversation_is_what_the_agent_says():
    lines = [line[7:] for line in blocks("../README.md", "text")[0].splitlines()]
    chat = askwise.train("movie", manager="rule").start(now=datetime(2027, 1, 4, 8))
    assert [chat.reply(said).text for said in lines[::2]] == lines[1::2]


def test_saved_conversation_example_passes(tmp_path):
    (tmp_path / "chat.yaml").write_text(blocks("testing.md", "yaml")[0])
    assert askwise.replay_chats(askwise.train("clinic", manager="rule"), tmp_path)[0]["changes"] == []


def test_solver_example_runs(cli):
    (command,) = (each for each in blocks("solver.md", "sh") if each.startswith("askwise solve examples/"))
    _, _, model, *options = command.split()
    bounds = json.loads(cli("solve", DOCS.parent / model, *options).stdout)
    assert 0 < bounds["lower"] <= bounds["upper"] < bounds["lower"] + 0.002


def test_manual_lists_every_page_and_its_links_lead_somewhere():
    pages = {path.name: path.read_text(encoding="utf-8") for path in DOCS.glob("*.md")}
    assert [name for name in pages if f"({name})" not in pages["README.md"]] == ["README.md"]
    for page in *DOCS.glob("*.md"), DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md":
        for file, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles], page.name


def test_readmes_confirmer_reads_back_what_it_shows():
    (example,) = blocks("../README.md", "python")
    *before, shown, last = example.splitlines()
    exec("\n".join(before), names := {})
    assert eval(shown, names) == shown.partition("  # ")[2]
    exec(last, names)
    assert names["slot"].decide().value.endswith("0138")
