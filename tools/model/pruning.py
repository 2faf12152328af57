"""Narrows the encoder's feed-forward layers, which take two thirds of its time."""

import torch
from judging import judged, losses


def prune(network, batches, units):
    """Keeps in each layer the units without which the loss would change most, by a first-order estimate."""
    layers = network.encoder.layers
    costs = [0] * len(layers)
    network.eval()
    for batch in batches:
        network.zero_grad()
        losses(*judged(network, batch, lambda: False)).sum().backward()
        changes = ((each.narrow.weight * each.narrow.weight.grad).sum(0).detach() for each in layers)
        costs = [cost + change.abs() for cost, change in zip(costs, changes, strict=True)]
    for layer, cost in zip(layers, costs, strict=True):
        layer.keep(cost.topk(units).indices.sort().values)


def load(network, weights):
    """Loads weights that may have been pruned."""
    for layer in network.encoder.layers:
        layer.keep(torch.arange(len(weights["encoder.layers.0.widen.bias"])))
    network.load_state_dict(weights)
