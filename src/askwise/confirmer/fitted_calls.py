"""Lets an audit know the calls that a policy was fitted to. Their ids, which may be phone numbers, are not kept."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import fold
from askwise.upgrades.policies import unkeyed_calls
from askwise.util.files import Arrays, pack_arrays, read_arrays, write_bytes
from askwise.util.hashing import Hasher, hasher_for

FITTING_FILE = "fitting.npz"  # what an audit needs to know of the fitting data
DIGEST_BYTES = 8


def _hasher_beside(policy: Path, marks: Sequence[str] = ()) -> Hasher:
    """The secret is outside the policy's folder, so that no copy of that has it."""
    return hasher_for(marks, policy.expanduser().resolve().parent / ".askwise" / "policies.secret")


def hashed_calls(calls: Sequence[str], policy: Path) -> Arrays:
    return _as_arrays(_digests(calls), policy)


def read_fitting(parts: Path) -> Arrays:
    """Hashes that have no secret get one, in the file too if that can be written."""
    arrays = read_arrays(parts / FITTING_FILE)
    if (digests := unkeyed_calls(arrays)) is not None:
        arrays |= _as_arrays(digests, parts.parent)
        with suppress(OSError):
            write_bytes(parts / FITTING_FILE, pack_arrays(arrays))
    return arrays


def _as_arrays(digests: Iterable[bytes], policy: Path) -> Arrays:
    hasher = _hasher_beside(policy)
    return {"calls": np.sort(_keyed(digests, hasher)), "secret_mark": np.frombuffer(hasher.mark.encode(), np.uint8)}


def are_fitted(calls: Sequence[str], fitted: Arrays, policy: Path) -> NDArray[np.bool_] | None:
    """None if the secret that it was fitted with is not here."""
    mark = fitted["secret_mark"].tobytes().decode()
    hasher = _hasher_beside(policy, [mark])
    return np.isin(_keyed(_digests(calls), hasher), fitted["calls"]) if hasher.mark == mark else None


def _digests(calls: Sequence[str]) -> list[bytes]:
    return [hashlib.sha256(fold(call).encode()).digest()[:DIGEST_BYTES] for call in calls]


def _keyed(digests: Iterable[bytes], hasher: Hasher) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(hasher.keyed(each)[:DIGEST_BYTES] for each in digests), "<u8")
