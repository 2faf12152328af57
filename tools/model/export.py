"""Calibrates a trained network, and writes it as ONNX with weights of eight bits."""

import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

from askwise.english.understanding.model.inputs import MARKS, PAIRS

TEMPERATURES = torch.arange(0.8, 2.5, 0.05)
_INPUT_AXES = {"ids": ["tokens"], "marks": ["tokens"], "labels": ["slots", "tokens"], "pairs": ["tokens", "slots"]}
_OUTPUT_AXES = {
    "stances": ["tokens"],
    "slots": ["tokens", "slots"],
    "intents": [],
    "slot_intents": ["slots"],
    "vector": [],
}


def calibrate(judged, losses):
    """Returns, for each head, the temperature under which the held-out turns are likeliest."""
    totals = [
        sum(losses([each / temperature for each in logits], *rest) for logits, *rest in judged)
        for temperature in TEMPERATURES
    ]
    return TEMPERATURES[torch.stack(totals).argmin(0)].tolist()


class _OneTurn(nn.Module):
    """It takes no batch, and gives probabilities."""

    def __init__(self, network, temperatures):
        super().__init__()
        self.network, self.temperatures = network, temperatures

    def forward(self, ids, marks, labels, pairs):
        *logits, vector = self.network(ids[None], marks[None], labels[None], pairs[None])
        stances, slots, intents, slot_intents = (
            each[0] / by for each, by in zip(logits, self.temperatures, strict=True)
        )
        return (
            stances.softmax(1),
            slots.softmax(1),
            intents.sigmoid(),
            slot_intents.sigmoid(),
            vector[0] / vector.norm(),
        )


def export(network, temperatures, path):
    print("Temperatures:", [round(each, 2) for each in temperatures])
    example = torch.arange(9), torch.zeros(9, len(MARKS)), torch.zeros(3, 9), torch.zeros(9, 3, len(PAIRS))
    axes = {name: dict(enumerate(each)) for name, each in (_INPUT_AXES | _OUTPUT_AXES).items() if each}
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        names = {"input_names": [*_INPUT_AXES], "output_names": [*_OUTPUT_AXES]}
        torch.onnx.export(
            _OneTurn(network, temperatures).eval(), example, exact, **names, dynamic_axes=axes, dynamo=False
        )
        # With seven bits no sum can overflow, which it otherwise does on processors without VNNI.
        quantize_dynamic(exact, path, op_types_to_quantize=["MatMul", "Gather"], per_channel=True, reduce_range=True)
