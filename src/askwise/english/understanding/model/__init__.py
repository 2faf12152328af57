"""The pretrained model that judges a turn. It knows no domain, and `tools/model` makes it.

Its weights are adapted from Schema-Guided Dialogue and so are under CC BY-SA 4.0: see NOTICE beside them.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from askwise.english.understanding.model.inputs import MARKS, PAIRS, Floats, Inputs, text_ids
from askwise.english.understanding.model.labels import INTENTS

MODEL_FILE = Path(__file__).with_name("encoder.onnx")
SHORT = 60  # tokens. Callers give the same short answers, so what is made of those is remembered.


class Judgement(NamedTuple):
    """Probabilities. Do not change them, since they may be remembered."""

    stances: Floats  # [tokens, STANCES]
    slots: Floats  # [tokens, slots]: which slot a token's stance is about
    intents: dict[str, float]
    slot_intents: Floats  # [slots, SLOT_INTENTS]


def judge(inputs: Inputs) -> Judgement:
    run = _remembered if len(inputs.ids) <= SHORT else _judge
    # As bytes they can be a key, and most of them are zero.
    return run(inputs.ids.tobytes(), *(_sparse(each) for each in (inputs.marks, inputs.labels, inputs.pairs)))


@lru_cache(4096)
def vector_of(text: str) -> Floats:
    """Texts that mean the same have vectors whose product is near 1."""
    start, *tokens = text_ids(text)[0]
    ids = np.array([start, *tokens[-SHORT:]])  # a question comes at the end of its story
    shapes = (len(ids), len(MARKS)), (1, len(ids)), (len(ids), 1, len(PAIRS))
    return _run(ids, *(np.zeros(shape, np.float32) for shape in shapes))[-1]


_Sparse = tuple[tuple[int, ...], bytes, bytes]  # an array's shape, and the places and the values of what is not zero


def _sparse(array: Floats) -> _Sparse:
    places = np.flatnonzero(array).astype(np.int32)
    return array.shape, places.tobytes(), array.ravel()[places].tobytes()


def _dense(shape: tuple[int, ...], places: bytes, values: bytes) -> Floats:
    array = np.zeros(shape, np.float32)
    array.ravel()[np.frombuffer(places, np.int32)] = np.frombuffer(values, np.float32)
    return array


def _judge(ids: bytes, *others: _Sparse) -> Judgement:
    stances, slots, intents, slot_intents, _ = _run(np.frombuffer(ids, np.int64), *(_dense(*each) for each in others))
    return Judgement(stances, slots, dict(zip(INTENTS, intents.tolist(), strict=True)), slot_intents)


_remembered = lru_cache(2048)(_judge)


def _run(*inputs: Any) -> list[Floats]:
    return _session().run(None, dict(zip(Inputs._fields, inputs, strict=False)))


@cache
def _session() -> Any:
    import onnxruntime  # slow to import, and a Confirmer has no use for it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(str(MODEL_FILE), options, providers=["CPUExecutionProvider"])
