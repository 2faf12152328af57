"""Named random streams: what one purpose draws never shifts what another gets, and none needs saving."""

from collections.abc import Iterator
from random import Random

import numpy as np


def dialogue_streams(count: int, *name: str | int) -> Iterator[Random]:
    """A stream for each dialogue, so that its goal depends neither on the manager nor on the batch."""
    seeds = Random(repr(name))
    return (Random(seeds.getrandbits(64)) for _ in range(count))


def array_stream(*name: str | int) -> np.random.Generator:
    return np.random.default_rng(Random(repr(name)).getrandbits(128))
