"""The recogniser's confidence, rejection and speed, and then the paper's tables from spoken calls.

python benchmarks/speech.py [recogniser] [calls] [words]

All speech is synthetic. The voices here were used neither to tune the recogniser nor to fit the policies.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
from measure import ONE_TASK, Targets, askwise_json
from scipy import stats
from scipy.stats import mannwhitneyu

import askwise
from askwise.dialogue.agent_acts import Question
from askwise.dialogue.meanings import to_act
from askwise.english.numerals import spelled_out
from askwise.english.understanding.lexical import Lexical
from askwise.english.words import common_words
from askwise.nlu.hypotheses import understand
from askwise.papers.varges.report import report_lines
from askwise.simulate.evaluation import simulate_dialogues
from askwise.speech.line import telephone
from askwise.speech.moonshine import Moonshine
from askwise.speech.turns import TurnRecogniser
from askwise.speech.voices import cached_speech, load_voice

VOICES, SNRS, TRIES = ("rms", "slt"), (20, 10, 5), 150
WORD_CALLS = 150
CALLS_SNR = 5  # at which about as many values are first heard right as in the paper
ROLES = "activity", "location", "stars", "checkin_month", "checkin_day"
OUTSIDE = """
just a moment please; my phone is almost dead; do you take credit cards; Berlin; elephant; good evening; Michael;
I have not decided yet; somewhere warm; is there a swimming pool; orange; Madrid; could you hold on; window; pizza;
let me check my calendar; the children are shouting; Wednesday; as soon as possible; guitar; Vienna; are you a robot;
I would like a sandwich; make it cheap; near the station; hmm; Jennifer; yellow; we are bringing a cat; football
"""


NEAR = {
    "stars": ("six stars", "nine", "not two", "more than three"),
    "checkin_day": ("forty-two", "sixty", "not the ninth", "before the tenth"),
    "checkin_month": ("not in April", "before October", "June or July", "Monday"),
    "location": ("Taranto", "Milano", "Orlando", "anywhere but Arco"),
}


def asked(role):
    return askwise.DialogueState(agent_act=Question("request", role), turns=2)


def sound(text, snr, rng):
    clean = cached_speech(load_voice(rng.choice(VOICES)), spelled_out(text))
    return telephone(clean, snr, np.random.default_rng(rng.getrandbits(64)))


def quality(recogniser, targets):
    domain, rng = askwise.load_domain("tourist"), Random(0)
    right, wrong, rejected, retried, unused = [], [], [], [], []
    hearing, lexical, strays = (
        TurnRecogniser(domain, recogniser, Lexical(domain)),
        Lexical(domain),
        [each.strip() for each in OUTSIDE.split(";")],
    )
    for snr in SNRS:
        counts, freely = [0, 0, 0], 0
        for _ in range(2 * TRIES):
            value = rng.choice(domain.concepts[domain.concept_of[role := rng.choice(ROLES)]])
            heard = recogniser.recognise(sound(value, snr, rng), hearing.parts(state := asked(role)))
            counts[2 if not heard.n_best else int(heard.n_best[0][0] != value)] += 1
            for text, confidence in heard.n_best[:1]:
                (right if text == value else wrong).append(confidence)
            freely += to_act(understand(domain, lexical, heard.words, state), role).inform.get(role) == value
        for _ in range(TRIES):
            state = asked(role := rng.choice(ROLES))
            heard = recogniser.recognise(samples := sound(rng.choice(strays), snr, rng), hearing.parts(state))
            retried.append(not recogniser.recognise(samples, hearing.parts(state), lenient=True).n_best)
            act = to_act(understand(domain, lexical, heard.n_best or heard.words, state), role)
            rejected.append(not heard.n_best)
            unused.append(act.inform.get(role) not in domain.heard_values(role))
        shares = "right {:.2f}, wrong {:.2f}, rejected {:.2f}".format(*np.divide(counts, 2 * TRIES))
        print(f"{snr} dB: {shares}; right by free decoding {freely / 2 / TRIES:.2f}")
        print(f"{snr} dB: of speech outside the grammar, {np.mean(rejected[-TRIES:]):.2f} rejected")
    area = mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)
    targets.check(f"AUC of confidence, {len(right)} right and {len(wrong)} wrong", area, at_least=0.85)
    targets.check("Speech outside the grammar that is rejected", np.mean(rejected), at_least=0.9)
    print(f"On a second try, which is lenient, it is {np.mean(retried):.3f}")
    targets.check("First tries that give no value, after understanding too", np.mean(unused), at_least=0.9)


def near_misses(recogniser):
    """Speech that is outside the grammar but sounds like a phrase of it, or holds one."""
    domain, rng = askwise.load_domain("tourist"), Random(0)
    hearing = TurnRecogniser(domain, recogniser, lexical := Lexical(domain))
    for snr in SNRS:
        forced = []
        for role, text in [(role, text) for role, texts in NEAR.items() for text in texts] * 3:
            hypotheses = hearing.hear(sound(text, snr, rng), state := asked(role))
            act = to_act(understand(domain, lexical, hypotheses, state), role)
            forced.append(act.inform.get(role) in domain.concepts[domain.concept_of[role]])
        print(f"{snr} dB: of {len(forced)} near misses, {1 - np.mean(forced):.2f} give no value")


def speed(targets):
    """From a newly loaded model, so that the first answers pay for what is later remembered."""
    rng, words = Random(0), [word for word in common_words(6000)[1000:] if len(word) > 4]
    names = [f"{first} {second}".title() for first, second in zip(*(rng.sample(words, 500) for _ in "ab"), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.csv").write_text("\n".join(["place", *names]))
        Path(folder, "domain.yaml").write_text("format: 1\ntable: table.csv\nask: [place]\n")
        large = askwise.load_domain(folder)
    for domain, role, limit in (askwise.load_domain("tourist"), "checkin_day", 300), (large, "place", 1000):
        hearing, values, times, right = (
            TurnRecogniser(domain, Moonshine(), Lexical(domain)),
            domain.concepts[domain.concept_of[role]],
            [],
            0,
        )
        for _ in range(100):
            samples, started = sound(value := rng.choice(values), 10, rng), time.process_time()
            right += [text for text, _ in hearing.hear(samples, asked(role))[:1]] == [value]
            times.append(1000 * (time.process_time() - started))
        print(f"{len(values)} values: {right}% right, median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")
        targets.check(f"{len(values)} values, 95th percentile of CPU ms", np.percentile(times, 95), at_most=limit)


def calls(targets):
    result = askwise_json("tables", "tourist", "--speech", "--set", f"simulation.line.snr={CALLS_SNR}")
    print("\n".join(report_lines(result)))
    for name, system in result["systems"].items():
        first = system["precision"]["all"]["first"]
        targets.check(f"{name}, precision at first mention", first, at_least=0.7, at_most=0.85)
    targets.check("pomdp, final precision", result["systems"]["pomdp"]["precision"]["all"]["final"], at_least=0.95)


def words(targets):
    """One collection in the training voices, and the same calls in the test voices, with a word model and without."""
    line, outcomes = {"simulation.speech": True, "simulation.line.snr": CALLS_SNR}, []
    for has_words in False, True:
        agent = askwise.train("tourist", manager="pomdp", settings=ONE_TASK | line | {"words": has_words})
        played = list(simulate_dialogues(agent, WORD_CALLS))
        outcomes.append([float(each.success) for each in played])
        exchanges, unwanted = np.mean([len(each.exchanges) for each in played]), sum(each.unwanted for each in played)
        print(f"words={has_words}: {np.mean(outcomes[-1]):.3f} in {exchanges:.1f} exchanges, {unwanted} unwanted")
    low, high = stats.ttest_rel(*reversed(outcomes)).confidence_interval()
    targets.check(f"success that a word model adds ({low:+.2f} to {high:+.2f})", (low + high) / 2, at_least=0.1)


if __name__ == "__main__":
    checked, parts = Targets(), sys.argv[1:] or ["recogniser", "calls", "words"]
    if "recogniser" in parts:
        quality(Moonshine(), checked)
        near_misses(Moonshine())
        speed(checked)
    if "calls" in parts:
        calls(checked)
    if "words" in parts:
        words(checked)
    checked.exit()
