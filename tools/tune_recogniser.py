"""Fits the constants at the top of speech/moonshine.py, and prints them. It needs flite and the `piper` extra.

The voices are not those that benchmarks/speech.py reports on, and neither are the sentences outside the grammars.
"""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

import askwise
from askwise.dialogue.agent_acts import Check, Question
from askwise.domain.wishes import exactly
from askwise.english.numerals import spelled_out
from askwise.english.understanding.lexical import Lexical
from askwise.speech.line import telephone
from askwise.speech.moonshine import load_recogniser
from askwise.speech.turns import TurnRecogniser
from askwise.speech.voices import cached_speech, load_voice

VOICES = "awb", "kal16", "piper:en_US-john-medium", "piper:en_US-kristin-medium"
ROLES = {
    "tourist": ("location", "checkin_day", "checkin_month", "stars", "activity"),
    "movie": ("moviename", "theater", "starttime", "city", "date"),
}
WORDINGS = "{}", "{}", "{}", "{}, please.", "Make it {}.", "I would like {}."
ANSWERS = {"Yes.": "yes", "No.": "no", "That's right.": "yes", "Nope.": "no", "Correct.": "yes"}
OUTSIDE = [
    "what's the weather like",
    "hang on a second",
    "banana",
    "I need to ask my wife",
    "Paris",
    "is breakfast included",
    "London",
    "can you speak up",
    "next week",
    "sorry the dog is barking",
    "purple",
    "hello",
    "umbrella",
    "who is this",
    "how much is it",
    "maybe",
    "Chicago",
    "well",
    "I am driving",
    "oh dear",
    "table",
    "wait",
    "good morning",
    "Richard",
    "coffee",
    "I have a question about parking",
    "the blue one",
    "make it quick",
    "I would like a taxi",
    "it is raining",
    "louder please",
]
TRIALS, REJECTED = 1400, 0.95


def trial(seed):
    """The candidates' features, and which is right: -1 for none, and None for speech outside the grammar."""
    rng = Random(f"tuning {seed}")
    domain, hearing = DOMAINS[name := rng.choice(list(ROLES))]
    role = rng.choice(ROLES[name])
    value = rng.choice(domain.concepts[domain.concept_of[role]])
    prompt, text = Question("request", role), rng.choice(WORDINGS).format(spelled_out(value))
    if (draw := rng.random()) < 0.15:
        prompt, (text, value) = Check("confirm_question", role, exactly(value)), rng.choice(list(ANSWERS.items()))
    elif draw < 0.45:
        text, value = rng.choice(OUTSIDE), None
    clean = cached_speech(load_voice(rng.choice(VOICES)), text)
    samples = telephone(clean, rng.choice((25, 15, 8)), np.random.default_rng(rng.getrandbits(64)))
    texts, features, *_ = load_recogniser().candidates(samples, hearing.parts(askwise.DialogueState(agent_act=prompt)))
    return features, value and (texts.index(value) if value in texts else -1)


def chances(weights, features):
    return softmax([*features @ weights[:-1], weights[-1]])


if __name__ == "__main__":
    DOMAINS = {
        name: (each := askwise.load_domain(name), TurnRecogniser(each, load_recogniser(), Lexical(each)))
        for name in ROLES
    }
    with ThreadPoolExecutor(2) as pool:
        trials = list(pool.map(trial, range(TRIALS)))

    def cost(weights):
        return -np.mean([np.log(chances(weights, each)[-1 if right is None else right]) for each, right in trials])

    weights = minimize(cost, [0.3, -0.3, 5, 0, 2]).x
    limit = np.quantile([chances(weights, each)[-1] for each, right in trials if right is None], 1 - REJECTED)
    print(f"WEIGHTS {weights[:-1].round(2)}, OUTSIDE {weights[-1]:.2f}, REJECT_ABOVE {limit:.2f}")
    inside = [(chances(weights, each), right) for each, right in trials if right is not None]
    kept = [each[:-1].argmax() == right for each, right in inside if each[-1] <= limit]
    print(f"Of {len(inside)} answers in the grammar, {sum(kept)} are heard right and {kept.count(False)} wrong.")
