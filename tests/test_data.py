"""Fetching the benchmark's data, from a server on this machine."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from askwise import AskwiseError
from askwise.tables.datasets import MIULAB
from askwise.tables.miulab import read_plain_pickle


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def fresh(cli, tmp_path):
    """The command line on a machine that has no copy of the data."""
    return partial(cli, ASKWISE_DATA="", HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path), NO_PROXY="127.0.0.1")


@pytest.mark.thorough
def test_fetched_data_is_found_without_being_pointed_at(data, fresh):
    train = ("train", "miulab-movie", "--manager", "script", "--out", "agent")
    assert "askwise data fetch miulab-movie" in fresh(*train, status=1).stderr
    assert "not here yet" in fresh("data").stdout
    with serving(data / "miulab") as url:
        fresh("data", "fetch", "miulab-movie", "--url", url)
    assert "script on miulab-movie" in fresh(*train).stdout


def test_missing_or_altered_download_is_refused_and_not_kept(fresh, tmp_path):
    mirror = tmp_path / "mirror"
    mirror.mkdir()
    with serving(mirror) as url:
        fetch = partial(fresh, "data", "fetch", "miulab-movie", "--url", url, status=1)
        assert "Cannot download" in fetch().stderr
        (mirror / "movie_kb.1k.p").write_text("altered")
        assert "SHA-256 is not that of the published file" in fetch().stderr
    assert list(tmp_path.rglob("*.p")) == [mirror / "movie_kb.1k.p"]


def test_altered_local_copy_is_refused(cli, tmp_path):
    (tmp_path / "miulab").mkdir()
    for name in MIULAB.sha256:
        (tmp_path / "miulab" / name).write_text("altered")
    done = cli("train", "miulab-movie", "--out", "agent", status=1, ASKWISE_DATA=str(tmp_path))
    assert "movie_kb.1k.p: the SHA-256" in done.stderr


def test_old_pickles_give_plain_containers_and_run_nothing(tmp_path):
    assert read_plain_pickle(b"(dp0\r\nS'city'\r\np1\r\n(lp2\r\nS'Z\\xc3\\xbcrich '\r\nas.") == {"city": ["Zürich "]}
    with pytest.raises(AskwiseError, match=r"asks for os\.mkdir"):
        read_plain_pickle(f"cos\nmkdir\n(S'{tmp_path}/made'\ntR.".encode())
    assert not (tmp_path / "made").exists()
