"""Starts the server's processes."""

import gc
import logging
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import TypeAdapter

from askwise.agent.storage import saved_spec
from askwise.serve.app import create_app
from askwise.serve.faults import log
from askwise.serve.gate import read_tokens
from askwise.serve.metrics import SHARED_FOLDER
from askwise.serve.options import Options
from askwise.serve.registry import record_of
from askwise.store.homes import Placement, names_of, place_conversations
from askwise.store.postgresql import is_url, name_of
from askwise.util.errors import AskwiseError

_OPTIONS_VARIABLE = "ASKWISE_SERVER_OPTIONS"  # by which each worker gets them
_SETUP = TypeAdapter(tuple[Options, Placement])
FINISH_SECONDS = 25  # for the turns that are under way at SIGTERM. Kubernetes waits 30.
SWITCH_SECONDS = 0.001  # between threads: a turn waits this long for a busy one at each of its many steps


def serve(options: Options, show: Callable[[str], None]) -> None:
    folders = [folder.expanduser() for folder in options.folders]
    names_of([record_of(folder).parent for folder in folders])
    options = options.model_copy(update={"folders": folders, "port": _free_port(options)})
    placement = place_conversations(folders, options.store)
    os.environ[_OPTIONS_VARIABLE] = _SETUP.dump_json((options, placement)).decode()
    app = worker()  # with several workers too, so that a fault is told once and before they start
    for folder in placement.unlinked:
        show(f"Nothing can be written beside {folder}. To reach its conversations, name the store below.")
    for line in _notices(options, placement.store):
        show(line)
    if options.workers == 1:
        _listen(app, options)
        return
    with tempfile.TemporaryDirectory() as os.environ[SHARED_FOLDER]:
        _listen(f"{__name__}:{worker.__name__}", options)


def _listen(app: FastAPI | str, options: Options) -> None:
    uvicorn.run(
        app,
        factory=options.workers > 1,
        host=options.host,
        port=options.port,
        workers=options.workers,
        log_level="warning",
        access_log=False,  # addresses hold ids, and may hold the token
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a person thinks, and than proxies keep a connection
        timeout_graceful_shutdown=FINISH_SECONDS,
    )


def worker() -> FastAPI:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    app = create_app(*_SETUP.validate_json(os.environ[_OPTIONS_VARIABLE]))
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # otherwise each full collection walks the tables and the dictionary, while callers wait
    return app


def _free_port(options: Options) -> int:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        with socket.create_server((options.host, options.port), family=family) as trial:
            return trial.getsockname()[1]
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise AskwiseError(
            f"Cannot listen on {options.host}, port {options.port}: {why}. Choose another --port or --host."
        ) from None


def _notices(options: Options, store: str) -> list[str]:
    """Tokens are shown only on a terminal, to keep them out of logs."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    local = f"http://{f'[{host}]' if ':' in host else host}:{options.port}"
    base, tokens = options.public_url or local, read_tokens(store, options.folders[0])
    operator, chat, calendar = (f"token={each.secret}" if sys.stderr.isatty() else "" for each in tokens.values())
    operator, chat = (each and f"#{each}" for each in (operator, chat))
    chat = "" if options.is_private or "api" in options.open else chat
    lines = [
        f"Serving {', '.join(names_of(options.folders))} on {local} until Ctrl-C.",
        f"  Chat      {base}/{chat}",
        f"  Study     {base}/study{chat}",
        f"  Operator  {base}/operator{operator}",
        f"  Calendar  {base}/calendar.ics?{calendar or 'token=... (in ' + tokens['calendar'].place + ')'}",
        f"  API       {base}/openapi.json",
        f"  Store     {name_of(store)}",
        *_zone_notices(options.folders),
        f"The operator's token is in {tokens['operator'].place}",
    ]
    if is_url(store) and any(not each.place.startswith("ASKWISE") for each in (tokens["operator"], tokens["chat"])):
        lines.append("Other servers have tokens of their own, unless all get ASKWISE_TOKEN and ASKWISE_CHAT_TOKEN.")
    if not options.is_private:
        others = f" other than {', '.join(options.open)}" if options.open else ""
        lines.append(f"Chat channels{others} need the token in {tokens['chat'].place}")
    return lines


def _zone_notices(folders: list[Path]) -> Iterator[str]:
    for name, folder in zip(names_of(folders), folders, strict=True):
        if spec := saved_spec(folder):
            remark = "" if spec.timezone else ". That is only this machine's, as its domain has no timezone."
            yield f"  Zone      {spec.zone().key} for {name}{remark}"
