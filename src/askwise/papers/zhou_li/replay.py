"""Replay buffers, and passes over them."""

from collections.abc import Iterator, Sequence

import numpy as np

from askwise.util.files import Arrays

CHUNK = 64  # updates in one call to the compiled code: few enough that their data stays in the CPU's cache


class Replay:
    """The latest `capacity` transitions, as one array for each field."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._arrays: Arrays = {}
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, transitions: Arrays) -> None:
        if not transitions:
            return
        count = len(next(iter(transitions.values())))
        places = np.arange(self._added, self._added + count)[-self._capacity :] % self._capacity
        for name, values in transitions.items():
            if name not in self._arrays:
                self._arrays[name] = np.zeros((self._capacity, *values.shape[1:]), values.dtype)
            self._arrays[name][places] = values[-self._capacity :]
        self._added += count

    def snapshot(self) -> Arrays:
        return {"added": np.array(self._added)} | {name: array[: len(self)] for name, array in self._arrays.items()}

    def restore(self, saved: Arrays) -> None:
        self._added = 0
        self.add({name: array for name, array in saved.items() if name != "added"})
        self._added = int(saved["added"])


def draw_batches(
    buffers: Sequence[Replay], batch_size: int, rng: np.random.Generator, count: int | None = None
) -> Iterator[tuple[Arrays, int]]:
    """Draws from all buffers with replacement: `count` batches, or else as many transitions as they hold together.

    Yields fields of shape [CHUNK, batch_size, ...] and how many of those batches to use. The shape is fixed so that
    the update is compiled once.
    """
    buffers = [buffer for buffer in buffers if len(buffer)]
    total = sum(map(len, buffers))
    count = count if count and total else total // batch_size
    for start in range(0, count, CHUNK):
        drawn = rng.integers(total, size=(CHUNK, batch_size))
        batches = {name: array.take(drawn, axis=0, mode="clip") for name, array in buffers[0]._arrays.items()}
        passed = len(buffers[0])
        for buffer in buffers[1:]:
            inside = drawn >= passed
            places = drawn[inside] - passed
            for name, array in buffer._arrays.items():
                batches[name][inside] = array.take(places, axis=0, mode="clip")
            passed += len(buffer)
        yield batches, min(CHUNK, count - start)
