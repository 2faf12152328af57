"""Several servers on one real PostgreSQL. tests/test_operator.py runs on it too. The backend is a stand-in."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from callers import OPERATOR, Caller, Server
from database import PASSWORD
from racing import Race, StandIn, make_agent, slots
from surgery import chat

import askwise
from askwise.store.database import Store
from askwise.store.tables import METADATA
from askwise.upgrades.migrations import VERSION_TABLE
from askwise.util.streams import dialogue_streams


def test_migrations_give_the_tables_that_the_code_uses(new_store):
    with Store(new_store(), create=True) as store, store.connections.transaction() as db:
        context = MigrationContext.configure(db, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, METADATA) == []


def test_addresses_that_cannot_be_used_are_explained_without_their_password(postgres, tmp_path):
    foreign, later = postgres.new_database(), postgres.new_database()
    with Store(later, create=True):
        pass
    for address, statement in (
        (foreign, "CREATE TABLE files (a int)"),
        (later, f"UPDATE {VERSION_TABLE} SET version_num = 'x'"),
    ):
        with psycopg.connect(address) as connection:
            connection.execute(statement)
    for address, message in [
        (foreign, "a table files that is not askwise's"),
        (later, "newer than this askwise reads"),
        (postgres.new_database(), "there is no store here"),
        (f"{foreign}x", "does not exist"),
        (foreign.replace(PASSWORD, f"a@{PASSWORD}"), "Write @ in a password as %40"),
        (foreign.replace(PASSWORD, f"a@b/{PASSWORD}"), "Write @ in a password as %40"),
        (foreign.replace("://", ":/"), "an address like postgresql://"),
        (f"host=db password={PASSWORD}", "an address like postgresql://"),
        (f"{foreign}?port=abc", "an address like postgresql://"),
        (foreign.replace("postgresql", "mysql"), "an address like postgresql://"),
    ]:
        with pytest.raises(askwise.AskwiseError, match=message) as raised:
            askwise.fit(address, tmp_path)
        assert PASSWORD not in str(raised.value)


@pytest.mark.thorough
def test_three_servers_lose_no_turn_and_double_no_booking_across_a_kill_and_a_restart(postgres, tmp_path):
    with Race(*make_agent(tmp_path, slots(4)), "--store", postgres.new_database(), servers=3) as race:
        race.run(40, seed=0, kills=1, database=postgres)
        assert (race.kills, len(race.settled()), set(race.faults().values())) == (1, 4, {0})


@pytest.mark.thorough
def test_servers_share_versions_and_rate_limits_and_training_reads_the_database(postgres, saved, tmp_path):
    store, first, other = postgres.new_database(), saved("movie", "script", "agent"), saved("clinic", "rule", "agent")
    with Server(first, "--store", store) as one, Server(other, "--store", store, "--rate", 2) as two:
        id, _ = chat(one, "two tickets for tomorrow")
        assert two.post(f"conversations/{id}/turns", text="in Seattle")["heard"]["inform"] == {"city": "Seattle"}
        with Server(other, "--store", store, "--rate", 2) as three:
            time.sleep(10)  # until the requests so far no longer count
            statuses = [
                (two, three)[n % 2].client.get("/api/operator/agents", headers=OPERATOR).status_code for n in range(30)
            ]
        assert 18 <= statuses.count(200) <= 21
        for rng in dialogue_streams(11, "people"):
            Caller(askwise.load_domain("movie"), words=False).call(one, rng)
        assert PASSWORD not in one.log()
    brief = {"sweeps": 1, "epochs": 0, "evaluate_every": 0}
    assert askwise.train("movie", tmp_path / "next", store=store, settings=brief).real_dialogues == 12
    assert PASSWORD not in (tmp_path / "next" / "agent.json").read_text()


@pytest.mark.thorough
def test_sigterm_lets_a_turn_finish_and_metrics_add_up_the_workers(new_store, tmp_path):
    _, folder = make_agent(tmp_path, slots(3))
    faults = iter(["fail"])
    with (
        StandIn(slots(3), lambda route: next(faults, None)) as backend,
        Server(folder, "--store", new_store(), "--backend", backend.url, "--workers", 2) as server,
        ThreadPoolExecutor() as pool,
    ):
        id, answer = chat(server, "hello", "Monday", "Jane Doe", "yes")
        assert answer["expects"] == "consent"
        for _ in range(6):
            metrics = server.client.get("/metrics", headers=OPERATOR | {"Connection": "close"}).text
            assert 'askwise_turns_total{agent="agent",channel="api"} 4.0' in metrics
            assert 'askwise_backend_faults_total{call="search"} 1.0' in metrics
        backend.delay = 1
        booking = pool.submit(server.post, f"conversations/{id}/turns", text="yes")
        assert backend.is_booking.wait(20)
        server.process.send_signal(signal.SIGTERM)
        assert booking.result()["result"]["reference"] == "B-100"
        server.process.wait(20)


@pytest.mark.thorough
def test_folder_whose_store_was_copied_no_longer_leads_to_the_old_file(postgres, saved, cli):
    with Server(folder := saved("clinic", "rule")) as server:
        chat(server, "hello")
    cli("copy-store", folder, address := postgres.new_database())
    for command in ["bookings", folder], ["serve", folder, "--port", 0]:
        refusal = cli(*command, status=1).stderr
        assert (f"copied to {address.replace(PASSWORD, '***')}" in refusal, PASSWORD in refusal) == (True, False)
    assert "No chat is over yet" in cli("conversations", server.store).stdout
