"""Trains the SC-LSTM."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from askwise.domain.domain import Domain
from askwise.learn.pairs import made_pairs, read_pairs
from askwise.nlg.generator import END, MAX_WORDS, UNKNOWN, Generator
from askwise.nlg.sc_lstm import Memory, advance, next_words, read_words, shapes
from askwise.nlg.signatures import Pair
from askwise.nlg.writer import Writer, ties_of
from askwise.util.descent import Descent, Tree
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays
from askwise.util.streams import array_stream

BATCH = 16  # rows of MAX_WORDS words, each of which holds several sentences
UPDATES_PER_PACKING = 100
DRAWS, MOST_REPEATS = 400, 20  # of acts for the templates; of each of a few own pairs, so that they do not drown
LEAST_UPDATES, MOST_UPDATES = 500, 3000
ETA, XI = 1e-4, 100  # of the penalty for closing several reading gates at once, as in the paper


class Recipe(NamedTuple):
    updates: int
    size: int = 80
    dropout: float = 0
    least_count: int = 1  # of a word that is learned
    learning_rate: float = 5e-3
    weight_decay: float = 0.05


def train_writer(domain: Domain, pairs: str | Path | None, seed: int) -> Writer:
    """Where the user has a sentence for an act, the template's is left out."""
    own = read_pairs(Path(pairs).expanduser(), domain) if pairs else []
    signatures = {pair.signature for pair in own}
    made = [pair for pair in made_pairs(domain, DRAWS, Random(seed)) if pair.signature not in signatures]
    every = made + own * min(max(len(made) // max(len(own), 1), 1), MOST_REPEATS)
    if not every:
        raise AskwiseError("--set generation=learned: this domain has no values to learn sentences with. Leave it out.")
    recipe = Recipe(min(LEAST_UPDATES + len(own), MOST_UPDATES), learning_rate=1e-2)
    return Writer(train_generator(every, recipe, seed), ties_of(every))


def train_generator(pairs: Sequence[Pair], recipe: Recipe, seed: int) -> Generator:
    pairs, rng = [pair for pair in pairs if len(pair.words) < MAX_WORDS], array_stream("generation", seed)
    counts = Counter(word for pair in pairs for word in pair.words)
    features = sorted({name for pair in pairs for name in pair.signature.features()})
    generator = Generator([word for word, count in counts.items() if count >= recipe.least_count], features, {})
    sizes = shapes(len(generator.vocabulary) + UNKNOWN + 1, len(features), recipe.size)
    weights = {name: rng.normal(0, 0.3 if name == "words" else 0.05, shape) for name, shape in sizes.items()}
    weights["bias"][4 * recipe.size :] = 2  # so that the act is not forgotten before anything has been learned
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    descent = Descent(_loss, weights, recipe.learning_rate, recipe.weight_decay, 1 - 10 / max(recipe.updates, 10))
    sentences = [[*(generator.ids.get(word, UNKNOWN) for word in pair.words), END] for pair in pairs]
    vectors = np.array([generator.vector(pair.signature) for pair in pairs])
    for _ in range(0, recipe.updates, UPDATES_PER_PACKING):
        descent.fit(_packed(sentences, vectors, recipe, rng), UPDATES_PER_PACKING, BATCH, rng)
    generator.weights = descent.weights
    return generator


def _packed(sentences: Sequence[list[int]], vectors: Any, recipe: Recipe, rng: np.random.Generator) -> Arrays:
    """Rows of sentences that stand end to end, which spares most padding. A sentence's act is at its first word."""
    shape = BATCH * UPDATES_PER_PACKING, MAX_WORDS
    targets, acts = np.full(shape, -1, np.int32), np.zeros((*shape, vectors.shape[1]), bool)
    row = place = 0
    while True:
        for n in rng.permutation(len(sentences)):
            if place + len(sentences[n]) > MAX_WORDS:
                row, place = row + 1, 0
            if row == len(targets):
                kept = rng.random((*shape, recipe.size), np.float32) >= recipe.dropout
                return {"targets": targets, "acts": acts, "kept": kept}
            targets[row, place : place + len(sentences[n])], acts[row, place] = sentences[n], vectors[n]
            place += len(sentences[n])


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    """The words' cross-entropy, with penalties for what is unsaid at the end and for saying much at once."""
    targets, acts, kept = (batch[name].swapaxes(0, 1) for name in ("targets", "acts", "kept"))
    present, targets, kept = targets >= 0, targets.clip(END), kept / kept.mean()
    before = jnp.pad(targets[:-1], ((1, 0), (0, 0)), constant_values=END)

    def step(memory: Memory, given: Any) -> tuple[Memory, Any]:
        from_words, act, goes_on = given
        memory = Memory(memory.hidden * goes_on, memory.cell * goes_on, memory.unsaid * goes_on + act)
        after = advance(weights, memory, from_words)
        return after, (after.hidden, after.unsaid, memory.unsaid - after.unsaid)

    zeros = jnp.zeros(kept.shape[1:])
    from_words = read_words(weights, weights["words"][before] * kept[..., ::-1])
    given = from_words, acts.astype(float), (before != END)[..., None].astype(float)
    hidden, unsaid, read = jax.lax.scan(step, Memory(zeros, zeros, jnp.zeros(acts.shape[1:])), given)[1]
    costs = optax.softmax_cross_entropy_with_integer_labels(next_words(weights, hidden * kept), targets)
    costs += _length(unsaid) * (targets == END) + ETA * XI ** _length(read)
    return (costs * present).mean()


def _length(vectors: jax.Array) -> jax.Array:
    return jnp.sqrt((vectors**2).sum(axis=-1) + 1e-8)
