"""Installs askwise outside the checkout, from a built wheel and from a git URL, and uses it each time.

Dependencies must all come as wheels. The git URL gives the last commit, not the working tree.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(scratch):
    def call(*command):
        return subprocess.run(list(map(str, command)), cwd=scratch, check=True, stdout=subprocess.PIPE).stdout

    call(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, ROOT)
    call(sys.executable, "-m", "venv", "venv")
    pip, askwise = scratch / "venv/bin/pip", scratch / "venv/bin/askwise"
    for kind, source in {"wheel": next(scratch.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
        call(pip, "install", "-q", "--no-compile", "--only-binary", ":all:", "-c", ROOT / "constraints.txt", source)
        call(askwise, "train", "movie", "--real-dialogues", 10, "--out", kind)
        result = json.loads(call(askwise, "evaluate", kind, "--dialogues", 100, "--json"))
        assert (result["real_dialogues"], result["dialogues"]) == (10, 100), result
        call(pip, "uninstall", "-q", "-y", "askwise")
        print(f"Installed from {kind}: trained, saved, loaded and evaluated.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
