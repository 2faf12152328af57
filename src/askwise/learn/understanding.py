"""Trains the learned understander."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from numpy.typing import NDArray

from askwise.dialogue.acts import Meaning
from askwise.domain.domain import Domain
from askwise.learn.examples import Example, made_examples, read_examples
from askwise.nlu.tagger import UNKNOWN, Marker, Tagger, forward
from askwise.util.files import Arrays
from askwise.util.streams import array_stream

MADE = 8000  # sentences from templates
SIZE, BATCH, PASSES, LEARNING_RATE = 64, 64, 10, 6e-3
LENGTHS = 12, 48  # sentences are padded to one of these, and longer ones cut
HIDDEN_WORDS, HIDDEN_VALUES = 0.12, 0.6  # shares that are shown as unknown, so that the marks get used
LEAST_INTENT = 3  # times that a value must occur without words to tag, to be learned as an intent


class _Encoded(NamedTuple):
    words: list[str]
    marks: NDArray[np.float32]
    tags: NDArray[np.int32]
    intents: list[Meaning]


def train_tagger(domain: Domain, examples: str | Path | None, seed: int) -> Tagger:
    own = read_examples(Path(examples).expanduser(), domain) if examples else []
    own *= min(max(MADE // 4 // max(len(own), 1), 1), 20)  # a few examples must not drown
    marker, rng = Marker(domain), array_stream("understanding", seed)
    encoded = [
        _encode(domain, marker, each) for each in (*made_examples(domain, marker.spotter, MADE, Random(seed)), *own)
    ]
    encoded = [each for each in encoded if each.words]
    counts = Counter(intent for each in encoded for intent in each.intents)
    words = Counter(word for each in encoded for word in each.words)
    intents = [intent for intent, count in counts.items() if count >= LEAST_INTENT]
    tagger = Tagger(domain, [word for word, count in words.items() if count >= 3], intents, {})
    weights = _initial_weights(len(tagger.vocabulary) + 1, len(marker.index), len(marker.tags), len(intents), rng)

    short = [each for each in encoded if len(each.words) <= LENGTHS[0]]
    groups = short, [each for each in encoded if len(each.words) > LENGTHS[0]]
    padded = [_pad(group, length, tagger) for group, length in zip(groups, LENGTHS, strict=True) if group]
    steps = PASSES * sum(math.ceil(len(group) / BATCH) for group in groups)
    optimiser = optax.chain(optax.clip_by_global_norm(5), optax.adam(optax.linear_schedule(LEARNING_RATE, 0, steps)))

    @jax.jit
    def update(weights: Any, moments: Any, batch: Any) -> tuple[Any, Any]:
        changes, moments = optimiser.update(jax.grad(_loss)(weights, batch), moments)
        return optax.apply_updates(weights, changes), moments

    moments = optimiser.init(weights)
    for _ in range(PASSES):
        for batch in _batches(padded, rng):
            weights, moments = update(weights, moments, batch)
    tagger.weights = {name: np.asarray(array) for name, array in weights.items()}
    return tagger


def _encode(domain: Domain, marker: Marker, example: Example) -> _Encoded:
    """A value is tagged at the first free mention of it. Any other meaning is an intent."""
    spotted = marker.spotter.spot(example.text)
    tags, intents = np.zeros(len(spotted.words), np.int32), []
    for meaning in example.meanings:
        concept = domain.concept_of.get(meaning.slot or "", meaning.slot)
        spans = (
            slice(start, end)
            for start, end, readings, *_ in spotted.mentions
            for reading in readings
            if reading.concept == concept and not tags[start]
            if meaning.value in reading.values or meaning.value == spotted.text(start, end)
        )
        if (tag := (meaning.kind, meaning.slot or "")) in marker.tags and (span := next(spans, None)):
            tags[span] = marker.tags.index(tag)
        else:
            intents.append(meaning)
    return _Encoded(spotted.words, marker.marks(spotted, example.state), tags, intents)


def _pad(group: Sequence[_Encoded], length: int, tagger: Tagger) -> Arrays:
    shape, index = (len(group), length), {intent: n for n, intent in enumerate(tagger.intents)}
    ids, tags, intents = (
        np.full(shape, -1, np.int32),
        np.zeros(shape, np.int32),
        np.zeros((len(group), len(index)), bool),
    )
    marks = np.zeros((*shape, group[0].marks.shape[1]), np.float16)
    for row, each in enumerate(group):
        size = min(len(each.words), length)
        ids[row, :size] = [tagger.ids.get(word, UNKNOWN) for word in each.words[:size]]
        tags[row, :size], marks[row, :size] = each.tags[:size], each.marks[:size]
        intents[row, [index[intent] for intent in each.intents if intent in index]] = True
    of_values = [n for name, n in tagger.marker.index.items() if name[0] == "value"]
    mentioned = marks[..., of_values].max(axis=-1) > 0
    return {"ids": ids, "marks": marks, "tags": tags, "intents": intents, "mentioned": mentioned}


def _batches(padded: list[Arrays], rng: np.random.Generator) -> Iterator[Arrays]:
    drawn = []
    for arrays in padded:
        count = len(arrays["ids"])
        drawn += [(arrays, rows) for rows in np.resize(rng.permutation(count), (math.ceil(count / BATCH), BATCH))]
    for place in rng.permutation(len(drawn)):
        batch = {name: array[drawn[place][1]] for name, array in drawn[place][0].items()}
        hidden = rng.random(batch["ids"].shape) < np.where(batch.pop("mentioned"), HIDDEN_VALUES, HIDDEN_WORDS)
        yield batch | {"present": batch["ids"] >= 0, "ids": np.where(hidden, UNKNOWN, batch["ids"].clip(0))}


def _loss(weights: Any, batch: Any) -> jax.Array:
    marks, present = batch["marks"].swapaxes(0, 1).astype(np.float32), batch["present"].T
    tags, intents = forward(weights, batch["ids"].T, marks, present, jax.lax.scan)
    tagging = optax.softmax_cross_entropy_with_integer_labels(tags, batch["tags"].T) * present
    return (tagging.sum() + optax.sigmoid_binary_cross_entropy(intents, batch["intents"]).sum()) / BATCH


def _initial_weights(words: int, marks: int, tags: int, intents: int, rng: np.random.Generator) -> Arrays:
    shapes = {"words": (words, SIZE), "marks": (marks, SIZE), "tags": (3 * SIZE, tags), "intents": (3 * SIZE, intents)}
    shapes |= {f"{way}_{part}": (SIZE, 4 * SIZE) for way in ("forward", "backward") for part in ("input", "hidden")}
    weights = {name: rng.normal(0, 0.3 if name == "marks" else 0.07, shape) for name, shape in shapes.items()}
    weights |= {"forward_bias": np.zeros(4 * SIZE), "backward_bias": np.zeros(4 * SIZE), "tags_bias": np.zeros(tags)}
    return {
        name: array.astype(np.float32) for name, array in (weights | {"intents_bias": np.full(intents, -4)}).items()
    }
