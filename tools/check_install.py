"""Installs askwise outside the checkout, from a wheel that is built from its git URL, and uses it.

Dependencies must all come as wheels. The git URL gives the last commit, not the working tree. The wheel is then tried
with the lowest version of each dependency that it allows.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "benchmarks"))
from callers import Server  # noqa: E402


def check_server(askwise, agent):
    """The page is in the package, and all but speech works without that extra."""
    with Server(agent, program=[askwise]) as server:
        overview = server.post("conversations")
        assert server.client.get("/").is_success
        assert server.client.get("/page/chat.js").is_success
        assert not overview["speech"]
        assert server.post(f"conversations/{overview['id']}/turns", text="hello, what can you do for me?")["text"]
        assert ".[speech]" in server.client.post(f"/api/conversations/{overview['id']}/audio", content=b"x").text


def main(scratch):
    def call(*command):
        return subprocess.run(list(map(str, command)), cwd=scratch, check=True, stdout=subprocess.PIPE).stdout

    call(sys.executable, "-m", "venv", "venv")
    pip, askwise = scratch / "venv/bin/pip", scratch / "venv/bin/askwise"
    call(pip, "wheel", "-q", "--no-deps", "--wheel-dir", scratch, f"git+{ROOT.as_uri()}")
    wheel = next(scratch.glob("*.whl"))
    call(pip, "install", "-q", "--no-compile", "--only-binary", ":all:", "-c", ROOT / "constraints.txt", wheel)
    call(askwise, "train", "movie", "--set", "sweeps=1", "--real-dialogues", 10, "--out", "agent")
    result = json.loads(call(askwise, "evaluate", "agent", "--dialogues", 100, "--json"))
    assert (result["real_dialogues"], result["dialogues"]) == (10, 100), result
    check_server(askwise, scratch / "agent")
    print(
        f"Installed from a wheel of {wheel.stat().st_size / 1e6:.0f} MB: trained, saved, loaded, evaluated and served."
    )

    call(sys.executable, "-m", "venv", "--without-pip", "lowest")
    uv = sys.executable, "-m", "uv", "pip", "install", "-q", "--system-certs", "--python", "lowest/bin/python"
    call(*uv, "--resolution", "lowest-direct", "--only-binary", ":all:", "-r", ROOT / "pyproject.toml")
    call(*uv, "--no-deps", wheel)
    askwise = scratch / "lowest/bin/askwise"
    call(askwise, "init", ROOT / "tests/data/cases/files/formats.xlsx", "--out", "domain")
    for name, how in {"solved": ["pomdp", "--set", "backups=5"], "learned": ["ddq", "--set", "sweeps=1"]}.items():
        call(askwise, "train", "domain", "--manager", *how, "--real-dialogues", 10, "--out", name)
        assert json.loads(call(askwise, "evaluate", name, "--dialogues", 100, "--json"))["success"] > 0.5
    check_server(askwise, scratch / "solved")
    print("With the lowest versions: read a workbook, trained, saved, loaded, evaluated and served.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
