"""The learned understander's network of format 1."""

import numpy as np

from askwise.domain.domain import Domain
from askwise.util.files import Arrays

STANCES = 3  # inform, refuse and check, each with a tag for each slot
NEVER = -100  # a logit


def upgraded_understander(domain: Domain, arrays: Arrays) -> Arrays:
    """It had no tags for the columns that only a `complete` sentence names rows by. Those that are added never win."""
    tagged, slots = (arrays["tags_bias"].size - 1) // STANCES, len(domain.roles) + len(domain.row_names)
    if not len(domain.roles) <= tagged < slots:
        return arrays
    ends = np.repeat(1 + tagged * np.arange(1, STANCES + 1), slots - tagged)
    return arrays | {
        "tags": np.insert(arrays["tags"], ends, 0, axis=1),
        "tags_bias": np.insert(arrays["tags_bias"], ends, NEVER),
    }
