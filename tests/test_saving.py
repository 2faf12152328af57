"""Saved agents, transcripts, and runs that stop and go on."""

import json
import pickle
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from deadlines import killed_after

import askwise
from askwise import Agent, AskwiseError
from askwise.learn import training

QUICK = {"warm_start": 20, "epochs": 12, "evaluate_every": 2, "evaluation_dialogues": 10, "sweeps": 1, "updates": 20}
QUICK |= {"model_updates": 20}
PAPER = {"preset": "paper", "warm_start": 20, "epochs": 12, "target_every": 4, "buffer_size": 150}
RUN_FILES = ("agent.json", "transcripts.jsonl", "curve.csv", "checkpoint.npz")


def contents(folder):
    return {name: (folder / name).read_bytes() for name in RUN_FILES}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    askwise.train("movie", folder, seed=3, settings=QUICK)
    return folder


@pytest.fixture
def saved(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "agent")


SHORT_RUNS = {
    "script": {},
    "rule": {"collection": 30},
    "pomdp": {"collection": 30, "backups": 30},
    "dqn": PAPER,
    "ddq": QUICK,
    "hybrid": QUICK,
}


@pytest.mark.parametrize("manager", SHORT_RUNS)
@pytest.mark.parametrize("domain", ["movie", "tourist", "miulab-movie"])
@pytest.mark.thorough
def test_every_manager_trains_saves_loads_and_evaluates_on_every_domain(request, tmp_path, domain, manager):
    if domain == "miulab-movie":
        request.getfixturevalue("data")
    settings = SHORT_RUNS[manager] | {"simulation.channel.error_rate": 0.1}
    trained = askwise.train(domain, tmp_path, manager=manager, settings=settings)
    result = askwise.evaluate(trained, 100)
    assert askwise.evaluate(Agent.load(tmp_path), 100) == result
    assert askwise.evaluate(pickle.loads(pickle.dumps(trained)), 100) == result  # as a process pool would
    if manager != "script":
        assert len(list(askwise.read_transcripts(tmp_path / "transcripts.jsonl"))) == result["real_dialogues"] > 0


def test_numpy_numbers_count_as_plain_ones(tmp_path):
    settings = QUICK | {"simulation.max_exchanges": np.int64(15), "epsilon": np.float32(0.5)}
    askwise.train("movie", tmp_path, seed=np.int64(1), settings=settings)
    agent = Agent.load(tmp_path)
    assert askwise.evaluate(agent, 50, seed=np.int64(1)) == askwise.evaluate(agent, 50, seed=1)


def test_policies_are_refused_once_the_values_in_the_agents_table_change(make_domain, tmp_path):
    askwise.train(make_domain(), tmp_path, manager="pomdp", settings=SHORT_RUNS["pomdp"])
    table = next(tmp_path.glob("*/table-1.jsonl"))
    table.write_bytes(table.read_bytes().replace(b"thai", b"greek"))
    with pytest.raises(AskwiseError, match="no policy here fits the values of concept food"):
        Agent.load(tmp_path)


def test_second_ctrl_c_does_not_wait(tmp_path):
    with pytest.raises(AskwiseError, match="Stopped at once"):
        askwise.train(
            "movie", tmp_path, settings=QUICK, watch=lambda _: [signal.raise_signal(signal.SIGINT) for _ in "12"]
        )


def test_agent_outlives_its_domain_and_keeps_any_script(make_domain, tmp_path):
    folder = make_domain("format: 1\ntable: table.csv\nask: [城市]\ntell: [名]", "名,城市\n甲,北京\n乙,上海\n")
    askwise.train(folder, tmp_path, settings=QUICK)
    shutil.rmtree(folder)
    assert Agent.load(tmp_path).domain.concepts == {"城市": ["北京", "上海"]}


def test_transcripts_read_back_as_they_were_played(tmp_path):
    agent = askwise.train("movie", manager="rule", settings={"simulation.channel.error_rate": 0.3})
    path = tmp_path / "scored.jsonl"
    result = askwise.evaluate(agent, 30, transcripts=path)
    transcripts = list(askwise.read_transcripts(path))
    assert transcripts == list(askwise.simulate_dialogues(agent, 30))
    assert result["reward"] == pytest.approx(np.mean([each.reward for each in transcripts]))
    assert result["standard_error"]["turns"] == pytest.approx(np.std([t.turns for t in transcripts], ddof=1) / 30**0.5)
    with pytest.raises(AskwiseError, match="exists already"):
        askwise.evaluate(agent, 30, transcripts=path)


@pytest.mark.parametrize(
    ("line", "message"),
    [('{"format": 1, "goa', "not one whole JSON"), ('{"format": 1}', '"goal" is missing'), ('{"format": 9}', "newer")],
)
def test_damaged_transcript_is_reported_with_its_line(saved, line, message):
    path = saved / "transcripts.jsonl"
    path.write_bytes(path.read_bytes() + b"\n" + line.encode())
    with pytest.raises(AskwiseError, match=f"transcripts.jsonl:34: .*{message}"):
        list(askwise.read_transcripts(path))


@pytest.mark.parametrize(
    "settings",
    [
        QUICK,
        PAPER,
        pytest.param(QUICK | {"manager": "hybrid", "simulation.channel.error_rate": 0.2}, marks=pytest.mark.thorough),
    ],
)
def test_ctrl_c_and_resume_give_the_very_same_files(settings, tmp_path):
    def press_ctrl_c(run):
        if run.epoch == 5:
            signal.raise_signal(signal.SIGINT)

    askwise.train("movie", unbroken := tmp_path / "unbroken", seed=3, settings=settings)
    with pytest.raises(KeyboardInterrupt):
        askwise.train("movie", tmp_path, seed=3, settings=settings, watch=press_ctrl_c)
    assert Agent.load(tmp_path).real_dialogues == 25
    askwise.train("movie", tmp_path, resume=True)
    assert contents(tmp_path) == contents(unbroken)


@pytest.mark.thorough
def test_crashed_run_goes_on_from_its_last_periodic_save(unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SAVE_EVERY_SECONDS", 0)
    settings = QUICK
    with pytest.raises(ZeroDivisionError):
        askwise.train("movie", tmp_path, seed=3, settings=settings, watch=lambda run: 1 / (run.epoch - 3))
    epochs = []
    askwise.train("movie", tmp_path, seed=3, settings=settings, resume=True, watch=lambda run: epochs.append(run.epoch))
    assert epochs[0] == 2
    assert contents(tmp_path) == contents(unbroken)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
@pytest.mark.thorough
def test_signal_to_the_command_saves_the_run(tmp_path, number, status):
    command = [sys.executable, "-m", "askwise", "train", "movie", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, killed_after(process):
        assert "10 of 300" in process.stderr.readline()
        with pytest.raises(AskwiseError, match="another run is training here"):
            askwise.train("movie", tmp_path, manager="rule")
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert 10 <= Agent.load(tmp_path).real_dialogues < 300


@pytest.mark.thorough
def test_finished_run_can_be_made_longer_but_not_otherwise_changed(saved):
    longer = askwise.train("movie", saved, resume=True, real_dialogues=35)
    assert longer.real_dialogues == 35
    for options, message in [
        ({"seed": 4}, "this run has seed=3, not 4"),
        ({"real_dialogues": 30}, "has used 35 real dialogues already"),
        ({"settings": {"simulation.max_exchanges": 9}}, "the domain or its table is not the one of this run"),
    ]:
        with pytest.raises(AskwiseError, match=message):
            askwise.train("movie", longer.folder, resume=True, **options)  # beside the first, if it is clearly worse


@pytest.mark.thorough
def test_agent_is_replaced_only_when_asked_and_other_files_stay(saved, unbroken):
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(AskwiseError, match=r"already holds an agent.*--overwrite"):
        askwise.train("movie", saved, manager="rule")
    with pytest.raises(AskwiseError, match="already holds an agent"):
        askwise.train("movie", manager="rule").save(saved)
    assert contents(saved) == contents(unbroken)
    askwise.train("movie", saved, manager="rule", overwrite=True)
    parts = json.loads((saved / "agent.json").read_text())["parts"]
    assert {path.name for path in saved.glob("[!.]*")} == {"agent.json", parts, "notes.txt"}


class Mischief:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_loading_an_agent_never_unpickles(saved):
    np.savez(next(saved.glob("*/weights.npz")), hidden=np.array([Mischief(saved / "made")]))
    with pytest.raises(AskwiseError, match="cannot read the arrays"):
        Agent.load(saved)
    assert not (saved / "made").exists()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("agent.json", lambda content: content[:40], r"agent.json:\d: this is not valid JSON"),
        ("agent.json", lambda content: content.replace(b'"format": 2', b'"format": 7'), "Upgrade askwise"),
        ("agent.json", lambda content: content.replace(b'"agent-', b'"../agent-'), "parts"),
        ("*/weights.npz", lambda content: content[:999], "weights.npz: cannot read the arrays"),
        ("*/domain.yaml", lambda content: content.replace(b"numberofpeople", b"party"), "does not fit the domain"),
    ],
)
def test_damaged_agent_gets_a_message(saved, file, damage, message):
    path = next(saved.glob(file))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(AskwiseError, match=message):
        Agent.load(saved)
