"""Concept policies as one file of arrays."""

from collections.abc import Mapping
from pathlib import Path

from askwise.confirm import ConceptPolicy
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.thresholds import Thresholds
from askwise.util.errors import AskwiseError
from askwise.util.files import nest, pack_arrays, read_arrays, unnest


def pack_policies(policies: Mapping[str, ConceptPolicy]) -> bytes:
    return pack_arrays(nest({concept: policy.arrays() for concept, policy in policies.items()}))


def read_policies(path: Path) -> dict[str, ConceptPolicy]:
    try:
        return {
            concept: Thresholds(*arrays["thresholds"].astype(float).reshape(3).tolist())
            if "thresholds" in arrays
            else BeliefPolicy.from_arrays(arrays)
            for concept, arrays in unnest(read_arrays(path)).items()
            if concept
        }
    except (KeyError, ValueError, TypeError) as error:
        raise AskwiseError(f"{path}: these are not askwise's policies ({error}). Restore the file.") from None
