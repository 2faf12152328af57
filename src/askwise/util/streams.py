"""Named random streams: what one purpose draws never shifts what another gets, and none needs saving."""

from collections.abc import Iterator
from random import Random

import numpy as np


def _seeded(name: tuple[str | int, ...]) -> Random:
    return Random(repr(tuple(part if isinstance(part, str) else int(part) for part in name)))  # NumPy's integers too


def dialogue_streams(count: int, *name: str | int) -> Iterator[Random]:
    """Yields a stream for each dialogue, so that its goal depends neither on the manager nor on the batch."""
    seeds = _seeded(name)
    return (Random(seeds.getrandbits(64)) for _ in range(count))


def array_stream(*name: str | int) -> np.random.Generator:
    return np.random.default_rng(_seeded(name).getrandbits(128))
