"""A real PostgreSQL of our own, in a scratch folder and on a free port of loopback. The tests use it too."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from deadlines import wait_until

PASSWORD = "not-for-any-log"
POOLER = """\
[databases]
* = host=127.0.0.1 port={database}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {own}
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
server_round_robin = 1
server_idle_timeout = 5
max_client_conn = 500
"""


def programs():
    """The folder of its programs, which Debian keeps off the path. None if it is not installed."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def pgbouncer():
    return shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _is_listening(port):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        self._folder, self._user = Path(tempfile.mkdtemp()), "nobody" if os.geteuid() == 0 else None  # it refuses root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port, self._pooler = _free_port(), None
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

    def new_pooled_database(self):
        """Returns its address at a PgBouncer in transaction mode, which hands out its connections in turn."""
        if not self._pooler:
            self._pooled_port = _free_port()
            (self._folder / "users").write_text(f'"askwise" "{PASSWORD}"\n')
            (self._folder / "pgbouncer.ini").write_text(POOLER.format(database=self._port, own=self._pooled_port))
            command = [pgbouncer(), "-q", "pgbouncer.ini"]
            self._pooler = subprocess.Popen(command, cwd=self._folder, user=self._user)
            wait_until(lambda: _is_listening(self._pooled_port))
        return self.new_database().replace(f":{self._port}/", f":{self._pooled_port}/")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._pooler:
            self._pooler.kill()
            self._pooler.wait(60)
        self.crash()
        shutil.rmtree(self._folder)
