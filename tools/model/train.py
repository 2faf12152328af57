"""Makes the model of `askwise.english.understanding.model`. It needs the extra `model`, and four hours of one core.

PYTHONPATH=benchmarks python tools/model/train.py --data DIR --work DIR [--passes N] [--share SHARE] [--out FILE]

DIR of --data holds sgd/, polyai/, clinc/ and multiwoz/. A run that is begun again goes on after its last whole pass.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random

import faq
import mixture
import pruning
import torch
from export import calibrate, export
from judging import batches, judged, losses, score
from network import Encoder, Network

from askwise.english.understanding.model import MODEL_FILE

FAQ_EVERY, WARM_UP = 6, 100  # steps
RATES = 1.5e-4, 1.5e-3  # of the pretrained weights, and of the new ones
FALLING = 4  # the last whole passes, in which those rates fall to nothing
BRIEF_RATE = 0.3  # from which they fall again in the brief pass after those
UNITS = 1152  # of the 1,536 in each feed-forward layer, which are kept for those passes
PRUNING_STEPS = 60
POSITIVE = 2.0  # most intents are rare, and are otherwise learned too slowly
WITHOUT_RULES = 0.1  # the share of examples that lack the marks of rules


def _rate(number, done, passes):
    return BRIEF_RATE * (1 - done) if number == passes else min(1, (passes - number - done) / FALLING)


def _optimiser(network):
    """With a group for each of RATES."""
    groups = [[], []]
    for name, weights in network.named_parameters():
        groups[not name.startswith("encoder")].append(weights)
    return torch.optim.AdamW([{"params": each} for each in groups], weight_decay=0.01, fused=True)


def train(data, work, passes, share):
    torch.manual_seed(0)
    network, sources, side_questions = Network(), mixture.Mixture(data, share), faq.Faq(Encoder().eval())
    held_out, held_out_businesses = mixture.held_out_examples(), mixture.businesses(held_out=True)
    asked, done = [len(faq.questions_of(each)) for each in sources.businesses], 0
    if (checkpoint := work / "checkpoint.pt").exists():
        saved = torch.load(checkpoint, weights_only=True)
        pruning.load(network, saved["network"])
        done = saved["passes"]
    for number in range(done, passes + 1):
        rng, began = Random(number), time.process_time()
        steps = batches(sources.one_pass(number, is_brief=number == passes), rng)
        if number == passes - FALLING:
            pruning.prune(network, steps[:PRUNING_STEPS], UNITS)
        if is_afresh := number in (done, passes - FALLING, passes):
            optimiser = _optimiser(network)
        network.train()
        for step, batch in enumerate(steps):
            warmth = min(1, (step + 1) / WARM_UP) if is_afresh else 1
            rate = warmth * _rate(number, step / len(steps), passes)
            for group, most in zip(optimiser.param_groups, RATES, strict=True):
                group["lr"] = rate * most
            loss = losses(*judged(network, batch, lambda rng=rng: rng.random() < WITHOUT_RULES), POSITIVE).sum()
            if step % FAQ_EVERY == 0:
                loss += side_questions.loss(network.encoder, rng.choices(sources.businesses, asked)[0], rng)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimiser.step()
            if step % 50 == 0:
                print(f"Step {step} of {len(steps)}, after {time.process_time() - began:.0f} s", flush=True)
        network.eval()
        torch.save({"network": network.state_dict(), "passes": number + 1}, checkpoint)
        scores = score(network, held_out) | {"faq": faq.score(network.encoder, held_out_businesses)}
        turns = sum(len(each.turns) for each in sources.businesses)
        print(json.dumps({"pass": number + 1, "turns": turns} | scores), flush=True)
    network.eval()
    print("Without the marks of rules:", score(network, held_out, lacks_rules=True))
    with torch.no_grad():
        found = [
            judged(network, batch, lambda: False) for batch in batches(mixture.calibration_examples(data), Random(0))
        ]
    return network, calibrate(found, losses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--passes", type=int, default=9)
    parser.add_argument("--share", type=float, default=1.0, help="of the written businesses, for a learning curve")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    export(*train(given.data, given.work, given.passes, given.share), given.out)
