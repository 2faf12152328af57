"""Captures ten-digit numbers in people's voices on the 10 dB line, beside reading all back and asking for all again.

python benchmarks/digits.py --recordings DIR [--numbers 300] [--tuning] [--json]

DIR holds DIGIT_SPEAKER_TAKE.wav, as the Free Spoken Digit Dataset does. Settings were chosen on every other take
(`--tuning`), and the rest are reported. A try joins recordings that the number has not used, while there are any.
Both ways get the same results of the same recogniser for their first try, their second, and so on. Yes and no are not
spoken: they are heard right or, under `misheard`, as often and as surely as in DSTC2's training calls.
"""

import argparse
import json
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import fmean, stdev

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from measure import Targets

import askwise
from askwise.confirm import MAX_EXCHANGES
from askwise.domain.open_types import OpenType
from askwise.english.dictation.reading import Context
from askwise.speech import RATE
from askwise.speech.audio import read_audio
from askwise.speech.dictation import hear_dictation
from askwise.speech.line import telephone
from askwise.speech.moonshine import load_recogniser

SNR, TYPE = 10, OpenType("code", r"\d{10}")
PAUSES = [0.08, 0.08, 0.3, 0.08, 0.08, 0.3, 0.08, 0.08, 0.08, 0]  # seconds after each digit
# What was heard in DSTC2 after a right value was verified, and after a wrong one, and how often. Confidences under 0.5
# stand as 0.3, and the others as 0.9. None is anything but a yes or a no.
ANSWERS = {
    True: {("yes", 0.9): 290, ("yes", 0.3): 57, (None, None): 8},
    False: {("yes", 0.3): 43, ("no", 0.3): 38, (None, None): 29, ("yes", 0.9): 17, ("no", 0.9): 6},
}


def read_takes(folder, tuning):
    """By speaker and digit."""
    takes = defaultdict(lambda: defaultdict(list))
    for path in sorted(Path(folder).rglob("*.wav")):
        if found := re.fullmatch(r"(\d)_(.+)_(\d+)", path.stem):
            takes[found[2]][found[1]].append((int(found[3]), path))
    if not takes or any(len(digits) < 10 for digits in takes.values()):
        raise SystemExit(f"{folder}: give a folder with DIGIT_SPEAKER_TAKE.wav for each digit of each speaker.")
    return {
        speaker: {digit: [path for _, path in sorted(each)[tuning::2] or each] for digit, each in digits.items()}
        for speaker, digits in takes.items()
    }


@cache
def sound(path):
    return read_audio(path.read_bytes(), str(path))


class Caller:
    def __init__(self, seed, speaker, takes):
        rng, self.seed, self.speaker = Random(seed), seed, speaker
        self.number = "".join(rng.choices("0123456789", k=10))
        self._unused = {digit: cycle(rng.sample(paths, len(paths))) for digit, paths in takes.items()}
        self._heard = {}

    def say(self, attempt, part=None):
        """The recogniser's hypotheses."""
        if (attempt, part) not in self._heard:
            said = [*zip(self.number, PAUSES, strict=True)][slice(*part or (0, 10))]
            joined = np.concatenate([np.pad(sound(next(self._unused[d])), (0, int(RATE * gap))) for d, gap in said])
            line = telephone(joined, SNR, np.random.default_rng([self.seed, attempt, *(part or ())]))
            self._heard[attempt, part] = hear_dictation(load_recogniser(), line, TYPE, Context(self.number, part))
        return self._heard[attempt, part]

    def answers(self, misheard):
        """A function from whether a read-back is right to what is heard, with its confidence."""
        rng = Random(f"answers {self.seed}")

        def answer(is_right):
            if not misheard:
                return "yes" if is_right else "no", 1
            outcomes = ANSWERS[is_right]
            return rng.choices(list(outcomes), outcomes.values())[0]

        return answer


def ours(caller, answer):
    """The value that is submitted, if any, and the exchanges that it took."""
    slot, attempts = askwise.Confirmer.default().start("number", type=TYPE.name, pattern=TYPE.pattern), 0
    for exchanges in range(MAX_EXCHANGES + 1):
        decision = slot.decide()
        if decision.action in ("submit", "give_up") or exchanges == MAX_EXCHANGES:
            return decision.value if decision.action == "submit" else None, exchanges
        if decision.action == "verify":
            slot.hear(*answer(decision.value == caller.number))
        else:
            slot.hear(caller.say(attempts, decision.part))
            attempts += decision.part is None
    raise AssertionError


def read_back_all(caller, answer):
    """What is not ten digits is asked for again at once."""
    attempts, value = 0, None
    for exchanges in range(1, MAX_EXCHANGES + 1):
        if value is None:
            slot = askwise.Confirmer.default().start("number", type=TYPE.name, pattern=TYPE.pattern)
            values = (slot.policy.value_of(text) for text, _ in caller.say(attempts)[:1])
            value, attempts = next(values, None), attempts + 1
        elif (heard := answer(value == caller.number)[0]) == "yes":
            return value, exchanges
        elif heard == "no":
            value = None
    return None, MAX_EXCHANGES


def figures(calls):
    return {
        "right": round(fmean(value == caller.number for caller, value, _ in calls), 4),
        "wrong": round(fmean(value not in (None, caller.number) for caller, value, _ in calls), 4),
        "exchanges": round(fmean(exchanges for *_, exchanges in calls), 3),
    }


def measure(callers):
    def play(caller):
        ways = ((way, misheard) for misheard in (False, True) for way in (ours, read_back_all))
        return {(way.__name__, misheard): (caller, *way(caller, caller.answers(misheard))) for way, misheard in ways}

    load_recogniser()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        played = list(pool.map(play, callers))
    result = {"numbers": len(callers)}
    for name in "ours", "read_back_all":
        calls, speakers = [each[name, False] for each in played], sorted({caller.speaker for caller in callers})
        result[name] = figures(calls) | {
            "speakers": {speaker: figures([c for c in calls if c[0].speaker == speaker]) for speaker in speakers},
            "misheard": figures([each[name, True] for each in played]),
        }
    saved = [each["read_back_all", False][2] - each["ours", False][2] for each in played]
    return result | {"exchanges_saved": [round(fmean(saved), 3), round(1.96 * stdev(saved) / len(saved) ** 0.5, 3)]}


def callers_of(folder, numbers, tuning):
    speakers = cycle(read_takes(folder, tuning).items())
    return [Caller(number + 1_000_000 * tuning, *next(speakers)) for number in range(numbers)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", required=True)
    parser.add_argument("--numbers", type=int, default=300)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    result = measure(callers_of(given.recordings, max(given.numbers, 2), given.tuning))
    print(json.dumps(result, indent=1))
    if not given.json:
        targets, (mine, theirs) = Targets(), (result[name] for name in ("ours", "read_back_all"))
        targets.check("captured right", mine["right"], at_least=0.95)
        targets.check("fewer exchanges", 1 - mine["exchanges"] / theirs["exchanges"], at_least=0.08)
        targets.exit()


if __name__ == "__main__":
    main()
