"""The manual's examples run, and its tables keep up with the code."""

import re
from pathlib import Path

import pytest

import askwise
from askwise.learn.settings import ConfirmSettings, DynaSettings

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(("page", "printed"), [("python.md", "request(moviename)"), ("gymnasium.md", "turns, reward")])
def test_python_examples_run(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("keys", blocks("domains.md", "yaml")[:2], ids=["short", "long"])
def test_domain_examples_give_a_working_agent(make_domain, keys):
    agent = askwise.train(make_domain(keys.replace("restaurants.csv", "table.csv")), manager="rule")
    assert askwise.evaluate(agent, 200)["success"] == 1


def test_confirmer_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    askwise.train("tourist", "agent", manager="rule")
    askwise.fit("agent/transcripts.jsonl", "policy")
    exec(blocks("confirmer.md", "python")[0], {})
    assert capsys.readouterr().out.endswith("\nTesero\n")


def test_every_setting_is_documented():
    page = (DOCS / "training.md").read_text(encoding="utf-8")
    names = DynaSettings.model_fields | ConfirmSettings.model_fields
    assert [name for name in names if f"| `{name}` |" not in page] == ["manager", "preset", "seed"]
