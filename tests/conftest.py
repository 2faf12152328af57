import gc
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import database
import pytest
from filelock import FileLock
from hypothesis import settings

import askwise

# As the command line does: with networks this small, more threads only compete with the other test worker.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PJRT_NPROC", "1")
# Many tests compile the same few loops, in processes of their own.
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(Path(__file__).parent.parent / ".pytest_cache" / "jax"))
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
gc.set_threshold(50_000)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with Ctrl-C ignored
os.environ["XDG_STATE_HOME"] = os.devnull  # so that no server here learns of the ledgers of another test
if os.environ.get("ASKWISE_DATA"):
    os.environ["ASKWISE_DATA"] = str(Path(os.environ["ASKWISE_DATA"]).resolve())

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

RESTAURANTS = """\
name,food,area,phone
Casa Verde,italian,north,01223 4567
Thai Orchid,thai,centre,01223 9876
Café Zoë,french,south,
Wok On,chinese,north,01223 1111
Luigi's,Italian,centre,01223 2222
"""
SHORT_FORM = """\
format: 1
table: table.csv
ask: [food, area]
tell: [name, phone]
"""


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("ASKWISE_DATA"):
        pytest.skip("needs the public data: set ASKWISE_DATA")
    return Path(os.environ["ASKWISE_DATA"])


@pytest.fixture(scope="session")
def reference(data):
    if not (data.parent / "reference").is_dir():
        pytest.skip("needs recordings of the reference in a folder `reference` beside ASKWISE_DATA")
    return data.parent / "reference"


@pytest.fixture(scope="session")
def make_domain(tmp_path_factory):
    """Writes a domain file and its table, as text or bytes, and returns their folder."""

    def make(keys=SHORT_FORM, table=RESTAURANTS):
        folder = tmp_path_factory.mktemp("domain")
        for name, content in ("domain.yaml", keys), ("table.csv", table):
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return make


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in a scratch folder, checks its exit status, and returns the finished process."""

    def run(*arguments, status=0, lines=(), **environment):
        done = subprocess.run(
            [sys.executable, "-m", "askwise", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            input="".join(f"{line}\n" for line in lines),
            capture_output=True,
            encoding="utf-8",
            timeout=1200,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory, worker_id):
    """Trains an agent once for all the test processes, and returns its folder, which no test may change.

    A learner gets a short run. The tier of `.ci/run` scores whole ones.
    """
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def folder(domain, manager):
        path = root / f"trained-{hashlib.sha256(f'{domain} {manager}'.encode()).hexdigest()[:12]}"
        with FileLock(path.with_suffix(".lock"), timeout=1200):
            if not (path / "agent.json").exists():
                settings = {"epochs": 0, "sweeps": 3, "k": 4, "evaluate_every": 0} if manager is None else {}
                askwise.train(domain, path, manager=manager, settings=settings)
        return path

    return folder


@pytest.fixture(scope="session")
def untrained():
    """Returns a function that gives the best reward of three networks that have learned nothing."""
    nothing = {"warm_start": 0, "epochs": 0, "evaluate_every": 0}

    @cache
    def reward(domain):
        agents = (askwise.train(domain, manager="dqn", seed=seed, settings=nothing) for seed in range(3))
        return max(askwise.evaluate(agent)["reward"] for agent in agents)

    return reward


@pytest.fixture(scope="session")
def saved(trained, tmp_path_factory):
    """Returns a function that gives a new copy of a trained agent's folder."""

    def copy(domain, manager, name="agent"):
        return Path(shutil.copytree(trained(domain, manager), tmp_path_factory.mktemp("served") / name))

    return copy


@pytest.fixture(scope="session")
def postgres():
    if not database.programs():
        pytest.skip("needs PostgreSQL")
    with database.Postgres() as running:
        yield running


_DATABASES = [pytest.param(each, marks=pytest.mark.thorough) for each in ("postgresql", "pgbouncer")]


@pytest.fixture(scope="module", params=["sqlite", *_DATABASES])
def new_store(request, tmp_path_factory):
    """Returns a function that gives the place of an empty store: of this kind, or of the other if there is one."""
    if request.param == "pgbouncer" and not database.pgbouncer():
        pytest.skip("needs PgBouncer")

    def place(is_other=False):
        if (request.param == "sqlite") != bool(is_other and database.programs()):
            return tmp_path_factory.mktemp("store") / "conversations.sqlite"
        postgres = request.getfixturevalue("postgres")
        return postgres.new_pooled_database() if request.param == "pgbouncer" else postgres.new_database()

    return place
