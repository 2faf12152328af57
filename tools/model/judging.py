"""Runs the network on batches of examples, and says how far it is from their labels."""

from functools import partial
from random import Random

import numpy as np
import torch
from torch.nn import functional

from askwise.english.understanding.model.inputs import without_rules
from askwise.english.understanding.model.labels import STANCES
from examples import UNKNOWN

BATCH = 32
PLAIN_WEIGHT = 0.3  # in the loss, of a token that is no candidate and has no stance


def batches(examples, rng):
    """Examples of a like length go together, so that little is spent on padding."""
    examples = sorted(examples, key=lambda each: len(each.stances) + 3 * rng.random())
    found = [examples[at : at + BATCH] for at in range(0, len(examples), BATCH)]
    return rng.sample(found, len(found))


def _padded(arrays, value=0):
    padded = np.full((len(arrays), *np.max([each.shape for each in arrays], 0)), value, arrays[0].dtype)
    for row, each in zip(padded, arrays, strict=True):
        row[tuple(map(slice, each.shape))] = each
    return torch.from_numpy(padded).float() if padded.dtype.kind == "f" else torch.from_numpy(padded)


def judged(network, batch, lacks_rules):
    """Returns the logits of the four heads, and what each should have said."""
    inputs = [without_rules(each.inputs) if lacks_rules() else each.inputs for each in batch]
    ids, marks, labels, pairs = (_padded([each[field] for each in inputs]) for field in range(4))
    stances, slots, intents, slot_intents, _ = network(ids, marks, labels, pairs, ids > 0)
    truths = (_padded([each[field] for each in batch], UNKNOWN * (field != 3)) for field in range(2, 6))
    return (stances, slots.masked_fill(labels.sum(2)[:, None] == 0, -1e4), intents, slot_intents), tuple(truths), pairs


def losses(logits, truths, pairs, positive=1.0):
    """One for each head, summed over a turn and averaged over the batch. `positive` weighs true intents."""
    weights = torch.where((truths[0] > 0) | (pairs[..., :2].sum((2, 3)) > 0), 1, PLAIN_WEIGHT)
    stances = functional.cross_entropy(logits[0].transpose(1, 2), truths[0], ignore_index=UNKNOWN, reduction="none")
    is_long = truths[0] >= STANCES.index("note")  # such a span has many tokens, and should not count for more
    slots = -logits[1].log_softmax(2).masked_fill(~truths[1], -1e4).logsumexp(2)[truths[1].any(2)]
    binary = partial(functional.binary_cross_entropy_with_logits, reduction="sum", pos_weight=torch.tensor(positive))
    intents = [
        binary(each[truth >= 0], truth[truth >= 0].float()) for each, truth in zip(logits[2:], truths[2:], strict=True)
    ]
    by_token = (stances * torch.where(is_long, PLAIN_WEIGHT, weights)).sum() / 2, slots.sum() / 2
    return torch.stack([*by_token, *intents]) / len(pairs)


def _is_right(logits, truths, pairs):
    """For each turn: the stance and slot of each candidate, and all the intents."""
    is_candidate = (pairs[..., :2].sum((2, 3)) > 0) & (truths[0] >= 0)
    has_slot = truths[1].gather(2, logits[1].argmax(2, keepdim=True))[..., 0] | ~truths[1].any(2)
    values = (((logits[0].argmax(2) == truths[0]) & has_slot) | ~is_candidate).all(1)
    intents = [
        (((each > 0) == (truth > 0)) | (truth < 0)).flatten(1).all(1)
        for each, truth in zip(logits[2:], truths[2:], strict=True)
    ]
    return torch.stack([values, *intents, values & intents[0] & intents[1]], 1)


@torch.no_grad()
def score(network, examples, lacks_rules=False):
    found = [judged(network, batch, lambda: lacks_rules) for batch in batches(examples, Random(0))]
    right = torch.cat([_is_right(*each) for each in found]).float().mean(0).tolist()
    scores = dict(zip(("candidates", "intents", "slot intents", "all"), right, strict=True))
    scores["loss"] = sum(losses(*each).sum().item() for each in found) / len(found)
    return {name: round(each, 3) for name, each in scores.items()}
