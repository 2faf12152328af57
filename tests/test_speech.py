"""The recogniser, the line, `listen` and spoken calls, with the real model and flite's voices."""

import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from callers import Server
from huggingface_hub.constants import HF_HOME
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise.dialogue.agent_acts import Check, Question
from askwise.dialogue.meanings import to_act
from askwise.domain.wishes import exactly
from askwise.english.numerals import spelled_out
from askwise.english.understanding.lexical import Lexical
from askwise.nlu.hypotheses import understand
from askwise.speech import RATE
from askwise.speech.audio import read_audio, resampled, wave_file
from askwise.speech.hub import REVISIONS, model_files
from askwise.speech.line import telephone
from askwise.speech.moonshine import DEFAULT_MODEL, Moonshine, load_recogniser
from askwise.speech.turns import TurnRecogniser
from askwise.speech.voices import load_voice
from askwise.util.files import write_bytes

pytestmark = pytest.mark.skipif(not shutil.which("flite"), reason="needs flite")
TOWNS = {town: town for town in ("Austin", "Boston", "Rovereto", "Riva del Garda")}
VERIFY = Check("confirm_question", "checkin_month", exactly("March"))
NAMES = (
    "format: 1\ntable: table.csv\nask: [name, parking]\nconcepts: {name: {synonyms: {饺子: dumplings}}}\n",
    "name,parking\nKnight,yes\nNight,no\n=Umbrella,no\n饺子,no\n北京,no\n",
)


def said(text, snr=25):
    return telephone(load_voice("rms").speak(text), snr, np.random.default_rng(0))


def as_file(samples, rate, channels, kind):
    soundfile.write(file := io.BytesIO(), np.tile(resampled(samples, RATE, rate)[:, None], channels), rate, format=kind)
    return file.getvalue()


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize(
    ("rate", "channels", "kind"), [(8000, 1, "WAV"), (44100, 2, "MP3"), (96000, 6, "FLAC"), (48000, 2, "OGG")]
)
def test_phrase_is_recognised_in_any_ordinary_file(rate, channels, kind):
    samples = read_audio(as_file(said("Riva del Garda"), rate, channels, kind), "file")
    (text, confidence), *others = load_recogniser().recognise(samples, [TOWNS]).n_best
    assert (text, confidence > 0.9, confidence + sum(each for _, each in others) <= 1.001) == (
        "Riva del Garda",
        True,
        True,
    )


def test_speech_outside_the_grammar_is_rejected_but_decoded_and_noise_is_nothing():
    heard = load_recogniser().recognise(said("I need to ask my brother"), [TOWNS])
    assert (heard.n_best, "ask my brother" in heard.words) == ([], True)
    for samples in (
        np.zeros(RATE, np.float32),
        np.zeros(0, np.float32),
        np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32),
        np.sin(np.arange(RATE, dtype=np.float32) / 5),
    ):
        assert load_recogniser().recognise(samples, [TOWNS]) == ([], "", 0, ())


def test_model_loads_from_a_folder_and_a_wrong_one_is_explained(tmp_path):
    folder = model_files(DEFAULT_MODEL, "tokenizer.json")[0].parent
    assert Moonshine(str(folder)).recognise(said("Boston"), [TOWNS]) == load_recogniser().recognise(
        said("Boston"), [TOWNS]
    )
    with pytest.raises(askwise.AskwiseError, match=r"encoder_model\.onnx is missing"):
        Moonshine(str(tmp_path))


@pytest.mark.parametrize("snr", [20, 5])
def test_line_has_its_band_and_its_noise(snr):
    seconds = np.arange(2 * RATE) / RATE
    tones = sum(np.sin(2 * np.pi * hertz * seconds) for hertz in (60, 1000, 6000)).astype(np.float32) / 3
    heard = telephone(tones, snr, np.random.default_rng(0))
    pause, speech = heard[400:2800], heard[RATE // 2 : 3 * RATE // 2]
    assert 10 * np.log10(speech.var() / pause.var() - 1) == pytest.approx(snr, abs=1)
    power = np.abs(np.fft.rfft(speech * np.hanning(RATE))) ** 2
    assert power[:150].sum() + power[4000:].sum() < 0.001 * power.sum()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("7:30pm or 9:05", "seven thirty pm or nine oh five"),
        ("12:00, 7:00 pm", "twelve o'clock, seven pm"),
        ("$15000 & \u20ac12.50", "fifteen thousand dollars and twelve euros fifty"),
        ("1,200 at 4.5", "one thousand two hundred at four point five"),
        ("01234, 21st, 3D", "zero one two three four, twenty-first, 3D"),
    ],
)
def test_figures_are_spelled_as_people_say_them(text, words):
    assert spelled_out(text) == words


@pytest.mark.parametrize(
    ("prompt", "text", "act"),
    [
        (VERIFY, "That's right.", "confirm_answer()"),
        (VERIFY, "That's not right.", "deny()"),
        (VERIFY, "Incorrect.", "deny()"),
        (VERIFY, "No, not March.", "deny()"),
        (VERIFY, "No, in April.", "deny(checkin_month=April)"),
        (Question("request", "checkin_day"), "Thirty five.", "inform(checkin_day=35)"),
        (Question("request", "location"), "Trento, three stars.", "inform(location=Trento, stars=3)"),
        (Question("request", "stars"), "Goodbye.", "closing()"),
    ],
)
def test_speech_that_is_close_to_a_phrase_keeps_its_own_meaning(prompt, text, act):
    domain, state = askwise.load_domain("tourist"), askwise.DialogueState(agent_act=prompt, turns=2)
    hypotheses = TurnRecogniser(domain, load_recogniser(), lexical := Lexical(domain)).hear(said(text), state)
    assert str(to_act(understand(domain, lexical, hypotheses, state), state.prompted)) == act


@given(st.binary(max_size=60), st.integers(0, 60))
def test_damaged_file_is_read_or_refused(junk, at):
    whole = wave_file(np.zeros(800, np.float32))
    try:
        assert len(read_audio(whole[:at] + junk + whole[at + len(junk) :], "file")) <= 30 * RATE + 1
    except askwise.AskwiseError as error:
        assert str(error).startswith("file is")  # noqa: PT017


@pytest.mark.thorough
def test_listen_shows_values_that_sound_alike_and_writes_a_log_to_fit(cli, make_domain, tmp_path):
    options = "--voice", "rms", "--snr", 25, "--out", "heard.csv"
    done = cli("listen", domain := make_domain(*NAMES), *options, XDG_CACHE_HOME=str(tmp_path), HF_HOME=HF_HOME)
    assert "Knight was heard as Night" in done.stdout or "Night was heard as Knight" in done.stdout
    assert "cannot say 1 value(s), such as 北京" in done.stdout
    assert (len(list((tmp_path / "askwise" / "speech").iterdir())), len(rows(tmp_path / "heard.csv"))) == (7, 12)
    assert "'=Umbrella" in {row["said"] for row in rows(tmp_path / "heard.csv")}
    assert "饺子" in {row["heard"] for row in rows(tmp_path / "heard.csv")}
    assert "rows are synthetic" in " ".join(askwise.fit(tmp_path / "heard.csv", tmp_path / "policy")["notes"])
    policies = askwise.Confirmer.load(tmp_path / "policy").policies
    assert "=Umbrella" in policies["name"].spellings.values()
    assert set(policies["parking"].spellings) == {"yes", "no", "<any>"}
    agent = askwise.train(domain, settings={"model": tmp_path / "policy"})
    assert (agent.settings["manager"], agent.real_dialogues) == ("pomdp", 0)


def test_listen_takes_real_recordings_from_folders_or_a_table(tmp_path):
    (folder := tmp_path / "calls" / "Location" / "rovereto").mkdir(parents=True)
    (folder / "1.flac").write_bytes(as_file(said("Rovereto"), 44100, 2, "FLAC"))
    askwise.listen("tourist", tmp_path / "a.csv", recordings=tmp_path / "calls")
    (table := tmp_path / "calls" / "values.csv").write_text(
        "Calls\n\nFile;Concept;Value\nLocation/rovereto/1.flac;location;ROVERETO\n"
    )
    askwise.listen("tourist", tmp_path / "b.csv", recordings=tmp_path / "calls")
    (row,) = rows(tmp_path / "a.csv")
    assert ([row], row["said"], row["heard"], row["synthetic"]) == (
        rows(tmp_path / "b.csv"),
        "Rovereto",
        "Rovereto",
        "no",
    )
    table.write_text("file,concept,value\nLocation/rovereto/1.flac,location,Roveretto\n")
    with pytest.raises(askwise.AskwiseError, match=r'values\.csv:2: .* Did you mean "Rovereto"'):
        askwise.listen("tourist", tmp_path / "c.csv", recordings=tmp_path / "calls")


def test_synthetic_rows_give_way_to_real_ones_but_keep_what_sounds_alike(tmp_path):
    def write(name, count, wrong_every, last):
        lines = [
            f"{name}{n},town,{'Boston' if n % wrong_every == 0 and n % 3 == 0 else town},{town},{last}"
            for n in range(count)
            for town in [("Austin", "Boston", "Dallas")[n % 3]]
        ]
        (tmp_path / name).write_text("\n".join(["call,concept,heard,said,synthetic", *lines]))
        return tmp_path / name

    synthetic, real = write("voices", 3000, 1, "yes"), write("people", 300, 1000, "")
    alone, both = (askwise.fit(logs, tmp_path / str(len(logs))) for logs in ([synthetic], [synthetic, real]))
    assert both["concepts"]["town"]["error_rate"] < 0.07 < 0.3 < alone["concepts"]["town"]["error_rate"]
    assert both["calls"] == 300
    model = askwise.Confirmer.load(tmp_path / "2").policies["town"].policy.model
    as_boston = model.confusions.heard_as(model.index["Boston"])
    assert as_boston[model.index["Austin"]] > 3 * as_boston[model.index["Dallas"]]


@pytest.mark.thorough
def test_whole_calls_go_through_speech_and_noise_costs_success(saved):
    def scores(snr):
        line = {"simulation.speech": True, "simulation.line.snr": snr, "simulation.line.test_voices": "rms"}
        return askwise.evaluate(
            askwise.Agent.load(saved("tourist", "pomdp"), line | {"simulation.max_exchanges": 12}), 2
        )

    clear, drowned = scores(30), scores(-15)
    assert clear["success"] > drowned["success"] == 0
    assert (clear["precision"]["all"]["final"], clear["simulator"]["speech"]) == (1, True)


def test_uploads_get_an_answer_or_a_clear_refusal(saved):
    with Server(saved("tourist", "pomdp")) as server:
        path = f"/api/conversations/{server.post('conversations')['id']}"
        for content, status, message in [
            (b"", 422, "is empty"),
            (b"#EXTM3U not audio", 422, "not audio"),
            (as_file(np.zeros(31 * RATE, np.float32), 8000, 1, "FLAC"), 422, "limit of 30 seconds"),
            (bytes(12_000_001), 413, "12,000,000 bytes"),
        ]:
            refused = server.client.post(f"{path}/audio", content=content)
            assert (refused.status_code, message in refused.json()["detail"]) == (status, True)
        silent = server.client.post(f"{path}/audio", content=wave_file(np.zeros(RATE, np.float32))).json()
        assert (silent["number"], silent["text"].startswith("Sorry, I did not hear anything.")) == (1, True)
        for _ in range(2):
            answer = server.client.post(f"{path}/audio?turn_id=a", content=wave_file(said("a hotel, please"))).json()
        assert (answer["number"], answer["heard"]["inform"]) == (2, {"activity": "lodging"})
        spoken = read_audio(server.client.get(f"{path}/turns/0/speech").content, "reply")
        assert "looking for" in load_recogniser().recognise(spoken).words


def test_without_the_extra_the_error_says_what_to_install(saved, tmp_path):
    code = "import sys; sys.modules['soxr'] = None; from askwise.cli import main; main()"
    for arguments in ("listen", "tourist", "--out", "x.csv"), ("evaluate", saved("movie", "script"), "--speech"):
        done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, cwd=tmp_path)
        assert (done.returncode, done.stderr.count("\n"), '".[speech]"' in done.stderr) == (1, 1, True)


def test_visitor_is_not_shown_why_the_model_cannot_be_had(saved, tmp_path):
    with Server(saved("movie", "script"), HF_HOME=str(tmp_path), HF_HUB_OFFLINE="1") as server:
        path = f"/api/conversations/{server.post('conversations')['id']}/audio"
        refused = server.client.post(path, content=wave_file(np.zeros(16_000, np.float32)))
        assert (refused.status_code, "Hugging Face" in refused.text) == (503, False)
        assert "Hugging Face" in server.log()


def test_default_model_is_a_fixed_revision(tmp_path):
    """In a stand-in for the cache, the main branch has moved on."""
    model = tmp_path / "hub" / "models--onnx-community--moonshine-tiny-ONNX"
    for revision in "f" * 40, REVISIONS[DEFAULT_MODEL]:
        write_bytes(model / "snapshots" / revision / "tokenizer.json", b"{}")
    write_bytes(model / "refs" / "main", b"f" * 40)
    code = f"from askwise.speech.hub import model_files; print(*model_files({DEFAULT_MODEL!r}, 'tokenizer.json'))"
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert REVISIONS[DEFAULT_MODEL] in subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("four one five, five five five, zero one three four", "as 4 1 5, 5 5 5, 0 1 3 4. Is that right?"),
        ("four one five", "I have 4 1 5 so far"),
        ("Hold on a moment.", "Take your time."),
    ],
)
def test_phone_number_is_decoded_under_its_pattern_and_other_speech_is_not(trained, text, prompt):
    agent = askwise.Agent.load(trained(Path(__file__).parent / "data" / "salon", "rule"))
    chat = agent.start()
    for line in "Monday with Ben", "2", "John Smith", "yes":
        chat.reply(line)
    hearing = TurnRecogniser(agent.domain, load_recogniser(), agent.listener)
    assert prompt in chat.reply(hearing.hear(said(text), chat.state)).text
