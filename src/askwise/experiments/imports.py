"""The code that a researcher's manager has imported, so that a run is done again when that changes."""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path


def imported_files() -> dict[str, str]:
    """Returns the path and a digest of each imported file. An installed package goes by its first file."""
    digests = {}
    for name, module in [*sys.modules.items()]:
        path, package = Path(getattr(module, "__dict__", {}).get("__file__") or ""), name.partition(".")[0]
        is_own = name == package or "site-packages" not in path.parts
        if is_own and package not in (*sys.stdlib_module_names, "askwise", "__main__") and path.is_file():
            digests[str(path)] = _digest(path)
    return digests


def have_changed(digests: Mapping[str, str]) -> bool:
    """Says whether any of the files differs now. One that is missing was on another machine, and does not count."""
    return any(Path(path).is_file() and _digest(Path(path)) != digest for path, digest in digests.items())


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
