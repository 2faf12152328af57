"""Sets up .venv with pinned packages, then runs one job. It needs nothing but Python 3.11 or later.

python3 run.py demo       train an agent on the bundled movie domain, score it and print a dialogue
python3 run.py test       run the tests; further arguments go to pytest
python3 run.py adapters   run the tests that need LiveKit and Pipecat, in .venv-adapters
python3 run.py setup      only set it up
"""

import hashlib
import itertools
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ADAPTERS_VENV = ROOT / ".venv-adapters"  # the voice frameworks need other versions than those of constraints.txt


def call(*command):
    if status := subprocess.call([str(part) for part in command], cwd=ROOT):
        sys.exit(status)


def set_up():
    """Does nothing if .venv was made here from the same pins."""
    stamp = VENV / "installed-from"
    sources = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(b"".join([*sources, os.fsencode(ROOT)])).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing askwise and its packages in {VENV}. This is done once.", file=sys.stderr)
    call(sys.executable, "-m", "venv", VENV)
    call(PYTHON, "-m", "pip", "install", "-q", "--only-binary", ":all:", "-c", "constraints.txt", "-e", ".[dev]")
    stamp.write_text(digest)


def test_adapters(arguments):
    python = ADAPTERS_VENV / PYTHON.relative_to(VENV)
    call(sys.executable, "-m", "venv", "--without-pip", ADAPTERS_VENV)
    install = PYTHON, "-m", "uv", "pip", "install", "-q", "--system-certs", "--python", python
    call(*install, "-r", "constraints-adapters.txt", "-e", ".[livekit,pipecat]")
    call(python, "-m", "pytest", "tests/test_adapters.py", *arguments)


def main(job="", *arguments):
    if job not in ("demo", "test", "adapters", "setup"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("askwise needs Python 3.11 or later.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("JAX, Numba and text2num are no longer built for Intel Macs. On Apple silicon, use an arm64 Python.")
    set_up()
    if job == "test":
        call(PYTHON, "-m", "pytest", "-n", "2", "--dist", "worksteal", *arguments)
    elif job == "adapters":
        test_adapters(arguments)
    elif job == "demo":
        out = next(out for n in itertools.count(1) if not (ROOT / (out := f"runs/demo-{n}")).exists())
        call(PYTHON, "-m", "askwise", "train", "movie", "--out", out, *arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
