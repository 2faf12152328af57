"""The SC-LSTM on the four RNNLG corpora, beside the published figures.

python benchmarks/generation.py --data DIR [--split valid] [--json] [restaurant] [hotel] [laptop] [tv]

DIR holds RNNLG's four folders. One seed is trained on `train`. The recipes were chosen on `valid`.
"""

import argparse
import json
import time
from functools import cache
from pathlib import Path

from loky import get_reusable_executor
from measure import Targets
from rnnlg import DOMAINS, bleu, read_items, slot_error

from askwise.learn.generation import Recipe, train_generator
from askwise.nlg.signatures import Pair
from askwise.util.threads import ONE_THREAD

# From RNNLG's README: the handcrafted sentences' BLEU, and the SC-LSTM's BLEU and slot error.
PUBLISHED = {
    "restaurant": (0.426, 0.753, 0.38),
    "hotel": (0.541, 0.848, 3.07),
    "laptop": (0.376, 0.512, 0.79),
    "tv": (0.392, 0.527, 2.31),
}
SMALL, LARGE = Recipe(600, dropout=0.3, least_count=2), Recipe(1500, dropout=0.2, least_count=3)
RECIPES = {"restaurant": SMALL, "hotel": SMALL, "laptop": LARGE, "tv": LARGE}
SCORED = 5  # of the best candidates for each act


def measure(folder, split, recipe):
    pairs = [Pair(item.signature, item.human) for item in read_items(folder / "train.json")]
    generator, items = train_generator(pairs, recipe, seed=0), read_items(folder / f"{split}.json")
    candidates, started = cache(generator.candidates), time.process_time()
    sentences = [[each.words for each in candidates(item.signature)[:SCORED]] for item in items]
    milliseconds = 1000 * (time.process_time() - started) / candidates.cache_info().currsize
    return {
        "bleu": bleu(items, sentences),
        "slot_error": slot_error(items, sentences),
        "handcrafted_bleu": bleu(items, [[item.handcrafted] for item in items]),
        "milliseconds": milliseconds,
    }


def report(results):
    targets = Targets()
    for domain, result in results.items():
        handcrafted, learned, errors = PUBLISHED[domain]
        targets.check(f"{domain}, handcrafted BLEU", result["handcrafted_bleu"], handcrafted - 0.01, handcrafted + 0.01)
        targets.check(f"{domain}, BLEU", result["bleu"], at_least=learned - 0.02)
        targets.check(f"{domain}, slot error", result["slot_error"], at_most=errors + 1)
        targets.check(f"{domain}, milliseconds for an act", result["milliseconds"], at_most=30)
    targets.exit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("domains", nargs="*", default=DOMAINS)
    given, pool = parser.parse_args(), get_reusable_executor(2, env=ONE_THREAD)
    jobs = {name: pool.submit(measure, given.data / name, given.split, RECIPES[name]) for name in given.domains}
    results = {name: job.result() for name, job in jobs.items()}
    print(json.dumps(results, indent=2)) if given.json else report(results)
