"""The store is in nobody's way, and a command on one folder touches only that folder's conversations."""

import json
import os
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from callers import OPERATOR, Server
from calling import Call
from deadlines import wait_until
from filelock import FileLock

import askwise
from askwise.store.homes import has_conversations, open_stores


@pytest.fixture
def folders(trained, tmp_path):
    return [shutil.copytree(trained("movie", "script"), tmp_path / name) for name in ("old", "new")]


def talk(server, agent, text):
    id = server.post("conversations", agent=agent)["id"]
    server.post(f"conversations/{id}/turns", text=text)
    return id


@pytest.fixture
def said(cli, tmp_path):
    """What users said in the conversations that a folder's export has."""

    def read(place):
        (tmp_path / "out.jsonl").unlink(missing_ok=True)
        cli("conversations", place, "--export", "out.jsonl")
        assert (tmp_path / "out.jsonl").stat().st_mode & 0o077 == 0
        return [each.opening.text for each in askwise.read_transcripts(tmp_path / "out.jsonl")]

    return read


def holds(folder, text):
    """Read by another process: closing a file here would drop the locks that SQLite has on it."""
    return subprocess.run(["grep", "-rqa", text, folder]).returncode == 0


@pytest.mark.thorough
def test_copying_renaming_and_removing_folders(folders, cli, said, tmp_path):
    old, new = folders
    with Server(old, new, ASKWISE_TOKEN="") as server:
        first, _ = talk(server, "old", "zanzibar"), talk(server, "new", "timbuktu")
        token = server.store.with_suffix(".token").read_text().strip()
    assert not any(holds(folder, text) for folder in folders for text in ("zanzibar", "timbuktu", token))
    assert not any(each.stat().st_mode & 0o077 for each in (tmp_path / ".askwise", server.store))
    for copy in shutil.copytree(old, tmp_path / "staging"), shutil.copytree(new, tmp_path / "elsewhere" / "new"):
        assert "neither a store nor" in cli("conversations", copy, "--delete-before", "2100-01-01", status=1).stderr
    with Server(tmp_path / "staging", ASKWISE_CHAT_TOKEN="") as staging:
        assert (staging.get("operator/conversations"), staging.store.parent == server.store.parent) == ([], False)
    assert f"has no conversation {first}" in cli("conversations", new, "--delete", first, status=1).stderr
    assert said(server.store) == ["zanzibar", "timbuktu"]

    shutil.rmtree(old)
    new.rename(live := tmp_path / "live")
    shutil.copytree(live, new)
    assert "neither a store nor" in cli("conversations", new, status=1).stderr
    with Server(live) as again:
        talk(again, "live", "samarkand")
        assert (again.store, len(again.get("operator/conversations"))) == (server.store, 2)
    assert said(live) == ["timbuktu", "samarkand"]
    assert json.loads(cli("conversations", live, "--delete-before", "2100-01-01", "--json").stdout)["deleted"] == 2
    assert said(old) == ["zanzibar"]


@pytest.mark.thorough
def test_folder_that_was_served_with_several_stores_has_the_conversations_of_all(folders, said, tmp_path):
    old, _ = folders
    stores = []
    for text, options in ("zanzibar", ()), ("timbuktu", ("--store", tmp_path / "trial.sqlite")), ("samarkand", ()):
        with Server(old, *options) as server:
            talk(server, "old", text)
            stores.append(server.store)
    assert stores[0] == stores[2]
    assert sorted(said(old)) == ["samarkand", "timbuktu", "zanzibar"]


@pytest.mark.thorough
def test_delete_under_another_reader_claims_nothing_stalls_nobody_and_is_finished_later(folders, cli):
    with Server(folders[0]) as server, closing(sqlite3.connect(server.store, isolation_level=None)) as reader:
        first, second = talk(server, "old", "zanzibar"), talk(server, "old", "timbuktu")
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM entries").fetchall()
        with ThreadPoolExecutor() as pool:
            deleting = pool.submit(server.client.delete, f"/api/operator/conversations/{first}", headers=OPERATOR)
            wait_until(lambda: not server.client.get(f"/api/conversations/{first}").is_success, pause=0.01)
            talk(server, "old", "samarkand")
            assert not deleting.done()
            assert "still in its files" in cli("conversations", folders[0], "--delete", second, status=1).stderr
        assert (deleting.result().status_code, holds(server.store.parent, "zanzibar")) == (503, True)
        reader.execute("COMMIT")
        wait_until(lambda: not holds(server.store.parent, "zanzibar\\|timbuktu"), seconds=20)


def test_writes_wait_for_the_lock_that_keeps_them_apart_from_checkpoints(folders):
    with Server(folders[0]) as server, ThreadPoolExecutor() as pool:
        id = talk(server, "old", "zanzibar")
        with FileLock(server.store.with_name(".conversations.sqlite.lock")):
            waiting = pool.submit(server.post, f"conversations/{id}/turns", text="Seattle")
            assert server.client.get("/").is_success
            time.sleep(0.5)
            assert (len(server.get(f"conversations/{id}")["turns"]), waiting.done()) == (1, False)
        assert waiting.result()["number"] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="a limit on file size stands in for a full disk")
def test_health_fails_while_turns_do(folders):
    with Server(folders[0]) as server:
        id = talk(server, "old", "zanzibar")
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        assert server.client.post(f"/api/conversations/{id}/turns", json={"text": "Seattle"}).status_code == 503
        assert server.client.get("/health").status_code == 503
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        assert server.client.get("/health").status_code == 200
        assert server.post(f"conversations/{id}/turns", text="Seattle")["number"] == 2


def test_booking_is_not_made_if_its_turn_cannot_be_stored(saved):
    with Server(saved("clinic", "rule")) as server, closing(sqlite3.connect(server.store)) as db:
        call = Call(server, "Tuesday at 9 am with Dr Amari", "Jane Doe", "yes", "415 555 2671", "yes")
        db.execute("CREATE TRIGGER is_full BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        assert server.client.post(f"/api/conversations/{call.id}/turns", json={"text": "yes"}).status_code == 503
        assert server.get("operator/bookings") == []
        db.execute("DROP TRIGGER is_full")
        assert "is booked" in call.say("yes")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_killed_export_leaves_nothing(folders, tmp_path):
    with Server(folders[0]) as server:
        talk(server, "old", "zanzibar")
    (out := tmp_path / "exports").mkdir()
    killed_while_writing = f"""
import os, sys, askwise.cli
sys.addaudithook(lambda event, _: event == "tempfile.mkdtemp" and os.kill(os.getpid(), 9))
sys.argv = ["askwise", "conversations", {str(folders[0])!r}, "--export", {str(out / "all.jsonl")!r}]
askwise.cli.main()
"""
    assert subprocess.run([sys.executable, "-c", killed_while_writing], timeout=60).returncode == -signal.SIGKILL
    assert os.listdir(out) == []


def test_bare_proxy_is_not_local(folders):
    """As nginx passes a request on when nothing is configured."""
    with Server(folders[0]) as server, socket.create_connection(("127.0.0.1", server.client.base_url.port)) as line:
        line.sendall(b"POST /api/conversations HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n")
        assert line.recv(100).split()[1] == b"401"


def test_reload_that_hangs_holds_up_nobody_else(folders):
    """One of the new agent's files is a pipe that nobody writes to."""
    old, _ = folders
    with Server(old) as server:
        os.mkfifo(next(old.glob("agent-*")) / "slow")
        (old / "agent.json").write_bytes((old / "agent.json").read_bytes() + b"\n")
        finder = threading.Thread(target=talk, args=[server, "old", "zanzibar"])
        finder.start()
        talk(server, "old", "timbuktu")
        finder.join(60)
        assert len(server.get("operator/conversations")) == 2


def test_no_kind_of_copy_reaches_the_original_and_a_swap_outlasts_a_change_of_permissions(folders, tmp_path):
    def count(folder):
        with open_stores(folder) as stores:
            return sum(len([*store.everything()]) for store in stores)

    (parent := tmp_path / "project").mkdir()
    old, new = (folder.rename(parent / folder.name) for folder in folders)
    with Server(old, new, "--store", store := tmp_path / "shared.sqlite") as server:
        for agent in "old", "new", "new":
            talk(server, agent, "zanzibar")
    assert not has_conversations(shutil.copytree(old, parent / "linked", copy_function=os.link))
    assert not has_conversations(shutil.copytree(parent, tmp_path / "copy") / "old")
    with Server(namesake := shutil.copytree(new, tmp_path / "staging" / "new"), "--store", store) as server:
        talk(server, "new", "timbuktu")
    old.rename(parent / "before")
    new.rename(old)
    subprocess.run(["chmod", "-R", "go-rw", parent], check=True)
    (tmp_path / "deeper").mkdir()
    parent = parent.rename(tmp_path / "deeper" / "project")
    assert [count(each) for each in (parent / "before", parent / "old", namesake)] == [1, 2, 1]


def test_copy_is_not_taken_for_the_original_once_that_is_removed_or_renamed(folders, tmp_path):
    """Both histories leave the same names and contents as a renaming would."""
    old, new = folders
    with Server(old, new) as server:
        talk(server, "old", "zanzibar")
        talk(server, "new", "timbuktu")
    staging = shutil.copytree(old, tmp_path / "staging")
    shutil.rmtree(old)
    assert (has_conversations(staging), has_conversations(old)) == (False, True)
    shutil.copytree(live := new.rename(tmp_path / "live"), new)
    assert (has_conversations(new), has_conversations(live)) == (False, True)
