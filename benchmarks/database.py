"""A real PostgreSQL of our own, in a scratch folder and on a free port of loopback. The tests use it too."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "not-for-any-log"


def programs():
    """The folder of its programs, which Debian keeps off the path. None if it is not installed."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self):
        self._folder, self._user = Path(tempfile.mkdtemp()), "nobody" if os.geteuid() == 0 else None  # it refuses root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._run(
            "initdb", "--username=askwise", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-sync"
        )
        self.start()

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL, timeout=120)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-p {self._port} -h 127.0.0.1 -k ''")

    def crash(self):
        """Without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self):
        """Returns its address."""
        address, name = f"postgresql://askwise:{PASSWORD}@127.0.0.1:{self._port}", f"d{secrets.token_hex(4)}"
        subprocess.run([programs() / "createdb", f"--maintenance-db={address}/postgres", name], check=True, timeout=120)
        return f"{address}/{name}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)
