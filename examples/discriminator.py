"""Learns only from planned dialogues that a discriminator could take for real ones, after D3Q (Su et al., 2018).

askwise compare examples/discriminator.yaml --with examples/discriminator.py --out runs/filtered

D3Q's discriminator is recurrent. This one is a logistic regression on which acts follow which.
"""

import zlib

import numpy as np
from scipy.special import expit

import askwise

FEATURES, STEPS, RATE, SHRINKAGE = 256, 200, 0.5, 0.01


def features(transcripts):
    counts = np.zeros((len(transcripts), FEATURES))
    for row, transcript in zip(counts, transcripts, strict=True):
        for exchange in transcript.exchanges:
            heard = exchange.user.heard
            pair = exchange.agent.type, heard.type, bool(heard.inform), bool(heard.request)
            row[zlib.crc32(repr(pair).encode()) % FEATURES] += 1
    return np.log1p(counts)


def realism(planned, real):
    """The chance of each planned dialogue being real, if the two kinds were equally many."""
    fakes, reals, weights = features(planned), features(real), np.zeros(FEATURES)
    for _ in range(STEPS):
        gradient = expit(-reals @ weights) @ reals / len(reals) - expit(fakes @ weights) @ fakes / len(fakes)
        weights += RATE * (gradient - SHRINKAGE * weights)
    return expit(fakes @ weights)


def train(practice, dropped=0.25):
    def keep(planned, real):
        chances = realism(planned, real)
        least = np.quantile(chances, float(dropped))
        return [each for each, chance in zip(planned, chances, strict=True) if chance >= least]

    return practice.train(askwise.Parts(filter=keep))
