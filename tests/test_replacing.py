"""An agent stays in its folder until a finished one, that is not clearly worse, takes its place."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

import askwise

QUICK = {"warm_start": 20, "epochs": 4, "evaluate_every": 0, "sweeps": 1, "updates": 20, "model_updates": 20}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".unfinished" not in path.parts}


@pytest.mark.thorough
def test_killed_run_leaves_the_finished_agent_whole_and_can_be_resumed(make_domain, tmp_path):
    domain = make_domain()
    askwise.train("tourist", tmp_path, manager="rule", real_dialogues=20)
    before = files(tmp_path)
    run = f"""
import os, askwise
kill = lambda run: run.epoch == 2 and os.kill(os.getpid(), 9)
askwise.train({str(domain)!r}, {str(tmp_path)!r}, overwrite=True, settings={QUICK}, watch=kill)
"""
    assert subprocess.run([sys.executable, "-c", run]).returncode == -signal.SIGKILL
    assert files(tmp_path).items() >= before.items()
    assert askwise.train(domain, tmp_path, resume=True).folder == tmp_path
    after = askwise.Agent.load(tmp_path)
    assert (after.finished, after.real_dialogues, (tmp_path / ".unfinished").exists()) == (True, 24, False)


@pytest.mark.thorough
def test_clearly_worse_agent_is_saved_beside_the_better(cli, trained, tmp_path):
    live = shutil.copytree(trained("tourist", "pomdp"), tmp_path / "live")
    before = files(live)
    done = cli("train", "tourist", "--manager", "script", "--out", "live", "--overwrite", "--json")
    assert "clearly worse than the one in live" in done.stderr
    assert json.loads(done.stdout)["folder"] == "live-new"
    assert files(live).items() >= before.items()
    assert askwise.Agent.load(tmp_path / "live-new").settings["manager"] == "script"
    better = askwise.train("tourist", tmp_path / "live-new", manager="rule", real_dialogues=100, overwrite=True)
    assert better.folder == tmp_path / "live-new"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_new_parts_are_on_disk_before_the_old_ones_go(make_domain, tmp_path, monkeypatch):
    askwise.train(make_domain(), tmp_path, manager="script")
    (old,), synced, fsync = tmp_path.glob("agent-*"), [], os.fsync

    def watched(descriptor):
        record = json.loads((tmp_path / "agent.json").read_text())
        synced.append((os.readlink(f"/proc/self/fd/{descriptor}"), record["parts"], old.exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    askwise.train("tourist", manager="script").save(tmp_path, overwrite=True)
    (new,) = tmp_path.glob("agent-*")
    assert {(str(new), old.name, True), (str(tmp_path), old.name, True), (str(tmp_path), new.name, True)} <= {*synced}
