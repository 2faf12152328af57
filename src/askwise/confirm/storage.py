"""Concept policies as one file of arrays."""

from collections.abc import Mapping
from pathlib import Path

from askwise.confirm import ConceptPolicy
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.thresholds import Thresholds
from askwise.errors import AskwiseError
from askwise.files import nest, pack_arrays, read_arrays, unnest


def pack_policies(policies: Mapping[str, ConceptPolicy]) -> bytes:
    return pack_arrays(nest({concept: policy.arrays() for concept, policy in policies.items()}))


def read_policies(path: Path, vocabularies: Mapping[str, list[str]]) -> dict[str, ConceptPolicy]:
    saved, policies = unnest(read_arrays(path)), dict[str, ConceptPolicy]()
    for concept, values in vocabularies.items():
        try:
            arrays = saved[concept]
            if "thresholds" in arrays:
                policies[concept] = Thresholds(*arrays["thresholds"].astype(float).reshape(3).tolist())
            elif arrays["values"].tolist() == values:
                policies[concept] = BeliefPolicy.from_arrays(values, arrays)
        except (KeyError, ValueError, TypeError):
            pass
        if concept not in policies:
            raise AskwiseError(f"{path}: no policy here fits the values of concept {concept}. Train again.")
    return policies
