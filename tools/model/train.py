"""Makes the pretrained model of `askwise.english.understanding.model`. It takes about a quarter of an hour on one core.

python tools/model/train.py --data DIR

DIR is laid out as the repository of Schema-Guided Dialogue. Only its train split is read. A first network is
fitted without some of its services and a tenth of the model-written lines. Their scores are printed, and the
calibration is fitted to those services. The network that is kept is then fitted to everything.
"""

import argparse
import sys
import zlib
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

import jax
import jax.numpy as jnp
import numpy as np
import optax
from calibration import calibrate
from vectors import word_vectors

from askwise.english.understanding.model import WEIGHTS_FILE
from askwise.english.understanding.model.network import INTENTS, SIDES, STANCES, forward, request_logits
from askwise.english.understanding.model.sentence import MARKS, PROMPTS
from askwise.english.understanding.model.slots import LIKENESSES
from askwise.english.understanding.model.vectors import Vectors
from askwise.util.files import pack_arrays, write_bytes
from examples import Example, from_people, questions, written

INPUT, HIDDEN, LAYER, QUERY = 96, 96, 128, 32
STEPS, BATCH, WRITTEN_SHARE, LENGTHS, SLOTS = 6000, 64, 0.55, (8, 16, 28, 48), 18
LEAST_COUNT = 8  # for a token to have an embedding of its own, beside its pretrained vector
WORD_DROPOUT, DROPOUT, SMOOTHING = 0.15, 0.2, 0.01


def initial_weights(tokens, dimensions):
    state = 2 * HIDDEN + INPUT
    layers = {"token": (state, LAYER), "whole": (state, LAYER), "intents": (LAYER, len(INTENTS))}
    layers |= {"stances": (LAYER, len(STANCES)), "sides": (LAYER, len(SIDES)), "queries": (LAYER, QUERY)}
    layers |= {"slots": (dimensions, QUERY), "likenesses": (LIKENESSES, QUERY), "request": (QUERY, 1)}
    shapes = layers | {"vectors": (dimensions, INPUT), "context": (state, LAYER)}
    rng, weights = np.random.default_rng(0), {f"{name}_bias": np.zeros(shape[1]) for name, shape in layers.items()}
    for name in "forward", "backward":
        shapes |= {f"{name}_input": (INPUT, 4 * HIDDEN), f"{name}_hidden": (HIDDEN, 4 * HIDDEN)}
        weights[f"{name}_bias"] = np.repeat([0, 0.7, 0, 0], HIDDEN)
    weights |= {name: rng.normal(size=shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {
        "words": rng.normal(size=(tokens + 1, INPUT)) * 0.05,
        "prompts": rng.normal(size=(len(PROMPTS), INPUT)) * 0.1,
    }
    weights["vectors"], weights["slots_bias"], weights["asked"] = (
        5 * weights["vectors"],
        np.ones(QUERY),
        np.zeros(INPUT),
    )
    weights["words"][1 : 1 + len(MARKS)] *= 10
    return {name: jnp.asarray(each, jnp.float32) for name, each in weights.items()}


def as_batch(examples, length, ids, vectors, rng=None):
    """With `rng`, words lose their own embeddings at random, so that the network learns to read the pretrained ones."""
    shape, dimensions = (length, len(examples)), vectors.table.shape[1]
    batch = {name: np.zeros(shape, np.int32) for name in ("ids", "numbers", "asked")}
    batch |= {"stances": np.full(shape, -1), "sides": np.full(shape, -1), "present": np.zeros(shape, bool)}
    batch |= {"intents": np.full((shape[1], len(INTENTS)), -1.0), "requests": np.full((shape[1], SLOTS), -1.0)}
    batch |= {"likenesses": np.zeros((*shape, SLOTS, LIKENESSES), np.float32)}
    batch |= {"slots": np.zeros((shape[1], SLOTS, dimensions), np.float32)}
    for n, each in enumerate(examples):
        tokens = each.sentence.tokens
        batch["ids"][: len(tokens), n] = [ids.get(token, 0) for token in tokens]
        batch["numbers"][: len(tokens), n] = [vectors.numbers.get(token, 0) for token in tokens]
        batch["asked"][: len(tokens), n], batch["present"][: len(tokens), n] = each.sentence.asked, True
        for name, classes in ("stances", STANCES), ("sides", SIDES):
            for at, label in getattr(each, name).items():
                batch[name][at, n] = classes.index(label)
        batch["intents"][n] = [each.intents.get(name, -1) for name in INTENTS]
        if count := len(each.requests):
            batch["requests"][n, :count], batch["slots"][n, :count] = each.requests, each.slots
            batch["likenesses"][: len(tokens), n, :count] = each.likenesses
    if rng:
        batch["ids"][(rng.random(shape) < WORD_DROPOUT) & (batch["ids"] > len(MARKS))] = 0
        batch["slots"] *= rng.random((shape[1], SLOTS, 1)) > 0.25  # as for a slot that training never had
    batch["vectors"] = vectors.table[batch.pop("numbers")] / np.float32(127)
    batch["kept"] = (rng.random((*shape, INPUT), np.float32) > DROPOUT) / np.float32(1 - DROPOUT) if rng else 1.0
    return batch | {"prompt": np.array([PROMPTS.index(each.sentence.prompt) for each in examples])}


def predict(weights, batch):
    logits = forward(weights, batch, jax.lax.scan, batch["kept"])
    asking = request_logits(weights, logits.queries, batch["likenesses"], batch["slots"])
    requests = jnp.where(batch["present"][..., None], asking, -99).max(axis=0)
    return {"stances": logits.stances, "sides": logits.sides, "intents": logits.intents, "requests": requests}


def loss(weights, batch):
    total = 0
    for name, logits in predict(weights, batch).items():
        labels = batch[name]
        if name in ("stances", "sides"):
            each = optax.softmax_cross_entropy(
                logits, optax.smooth_labels(jax.nn.one_hot(labels, logits.shape[-1]), SMOOTHING)
            )
        else:
            each = optax.sigmoid_binary_cross_entropy(logits, labels)
        total += (each * (labels >= 0)).sum()
    return total / BATCH


def varied(example, others, rng):
    """As a recogniser writes it, without punctuation; or after another turn, whose values keep their stances."""
    tokens, asked = example.sentence.tokens, example.sentence.asked
    if example.stances and not example.requests and rng.random() < 0.25 and (other := rng.choice(others)).stances:
        shift = len(other.sentence.tokens) + 1
        sentence = example.sentence._replace(
            tokens=(*other.sentence.tokens, ".", *tokens), asked=(*[False] * shift, *asked)
        )
        stances = {at: each for at, each in other.stances.items() if each != "ask"}
        return Example(sentence, stances | {shift + at: each for at, each in example.stances.items()})
    if (chance := rng.random()) > 0.3:
        return example
    kept = [
        at for at, token in enumerate(tokens) if token not in ",.!?" or (chance > 0.15 and at < len(tokens) - 1)
    ] or [0]
    sentence = example.sentence._replace(tokens=tuple(tokens[at] for at in kept), asked=tuple(asked[at] for at in kept))
    stances, sides = (
        {kept.index(at): label for at, label in each.items() if at in kept} for each in (example.stances, example.sides)
    )
    likenesses = example.likenesses[kept] if example.requests else None
    return Example(sentence, stances, sides, example.intents, likenesses, example.slots, example.requests)


def batches(people, is_fitted, ids, vectors, steps):
    """Each of examples of like length, so that few shapes are compiled and little is padded."""
    rng, arrays, waiting, made = Random(0), np.random.default_rng(0), {length: [] for length in LENGTHS}, 0
    while True:
        lines = [example for line, example in written(rng) if is_fitted(line)]
        mixed = [
            varied(each, lines, rng)
            for each in lines + rng.sample(people, min(len(people), round(len(lines) * (1 / WRITTEN_SHARE - 1))))
        ]
        rng.shuffle(mixed)
        for example in mixed:
            if length := next((each for each in LENGTHS if each >= len(example.sentence.tokens)), None):
                waiting[length].append(example)
                if len(waiting[length]) == BATCH:
                    yield as_batch(waiting[length], length, ids, vectors, arrays)
                    waiting[length], made = [], made + 1
                    if made == steps:
                        return


def fit(people, is_fitted, vectors, steps=STEPS):
    """The tokens that have embeddings of their own, and the weights, averaged over the last steps."""
    everything = [*people, *(each for line, each in written(Random(0)) if is_fitted(line))]
    counts = Counter(token for each in everything for token in each.sentence.tokens)
    tokens = [*MARKS, *sorted(token for token, count in counts.items() if count >= LEAST_COUNT and token not in MARKS)]
    ids, weights = (
        {token: id for id, token in enumerate(tokens, 1)},
        initial_weights(len(tokens), vectors.table.shape[1]),
    )
    rate = optax.warmup_cosine_decay_schedule(0, 4e-3, 100, steps, 2e-4)
    optimiser = optax.chain(optax.clip_by_global_norm(2), optax.adamw(rate, weight_decay=0.05))

    @jax.jit
    def step(weights, average, state, batch):
        updates, state = optimiser.update(jax.grad(loss)(weights, batch), state, weights)
        weights = optax.apply_updates(weights, updates)
        return weights, optax.incremental_update(weights, average, 0.004), state

    average, state = weights, optimiser.init(weights)
    for batch in batches(people, is_fitted, ids, vectors, steps):
        weights, average, state = step(weights, average, state, batch)
    return tokens, {name: np.asarray(each) for name, each in average.items()}


def report(name, examples, tokens, weights, vectors):
    ids, found = {token: id for id, token in enumerate(tokens, 1)}, Counter()
    examples = [each for each in examples if len(each.sentence.tokens) <= LENGTHS[-1]]
    for start in range(0, len(examples), 512):
        batch = as_batch(examples[start : start + 512], LENGTHS[-1], ids, vectors)
        for head, logits in jax.jit(predict)(weights, batch).items():
            logits, labels = np.asarray(logits), batch[head]
            classes = {"stances": STANCES, "sides": SIDES, "intents": INTENTS}.get(head, ["request"])
            for at, each in enumerate(classes):
                if head in ("stances", "sides"):
                    known, said, heard = labels >= 0, labels == at, logits.argmax(axis=-1) == at
                else:
                    own = (..., at) if head == "intents" else ...
                    known, said, heard = labels[own] >= 0, labels[own] == 1, logits[own] > 0
                found.update(
                    {(each, "both"): (said & heard).sum(), (each, "either"): said.sum() + (heard & known).sum()}
                )
    scores = (
        f"{each} {2 * found[each, 'both'] / n:.2f}" for (each, kind), n in found.items() if kind == "either" and n
    )
    print(f"F1 on {name}: {', '.join(scores)}", flush=True)


def everything(data, vectors):
    """The examples with slots: people's and model-written ones to fit to, and then those that are held out."""
    asked = list(questions(vectors, Random(0)))
    fitted, held_out = ([each for table, each in asked if is_fitted(table) == side] for side in (True, False))
    return [*from_people(data, vectors), *fitted, *fitted], [*from_people(data, vectors, held_out=True)], held_out


def is_fitted(line):
    return zlib.crc32(line.encode()) % 10 > 0 or len(line.split()) < 7


def save(tokens, weights, others):
    halves = {name: each.astype(np.float16) for name, each in weights.items()}
    write_bytes(WEIGHTS_FILE, pack_arrays(halves | others | {"tokens": np.array(tokens)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--held-out", action="store_true", help="keep the first network, to choose settings with")
    given = parser.parse_args()
    data = given.data
    vocabulary, table = word_vectors({token for _, each in written(Random(0)) for token in each.sentence.tokens})
    vectors = Vectors(vocabulary, table)
    fitted, held_out, held_out_questions = everything(data, vectors)
    tokens, weights = fit(fitted, is_fitted, vectors)
    report("held-out services", held_out, tokens, weights, vectors)
    report(
        "held-out lines", [each for line, each in written(Random(1)) if not is_fitted(line)], tokens, weights, vectors
    )
    report("held-out tables", held_out_questions, tokens, weights, vectors)
    arrays = {"word_vectors": table, "vocabulary": np.frombuffer("\n".join(vocabulary).encode(), np.uint8)}
    save(tokens, weights, arrays)  # from which the calibration reads the network
    arrays["calibration"] = calibrate(data)
    save(tokens, weights, arrays)
    if not given.held_out:
        save(*fit([*fitted, *held_out, *held_out_questions], lambda line: True, vectors), arrays)


if __name__ == "__main__":
    main()
