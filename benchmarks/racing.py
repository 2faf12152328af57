"""Simulated callers who race for a few slots, and a stand-in backend that misbehaves. The tests use these too."""

import json
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from random import Random, choice

import httpx
from callers import Caller, Server
from deadlines import Deadline

import askwise

KEYS = """\
format: 2
name: race
table: table.csv
ask: [date, time]
tell: [doctor]
types: {date: date, time: time}
capacity: 1
roles:
  name: {type: name}
"""
FAULTS = "refuse", "fail", "hang", "drop", "work on"
WORK_SECONDS = 3  # for which it hangs, or works on after the connection is lost


def slots(count):
    days = [f"2026-01-{day}" for day in range(12, 17)]  # a weekday would come again each week
    return [{"doctor": "Dr Amari", "date": days[n % 5], "time": f"{1 + n // 5}:00 pm"} for n in range(count)]


def slot_of(row):
    return row["date"], row["time"], row.get("stylist"), row.get("service")


def make_agent(folder, rows):
    (folder / "domain.yaml").write_text(KEYS)
    (folder / "table.csv").write_text("\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])))
    return askwise.train(folder, folder / "agent", manager="rule").domain, folder / "agent"


def make_salon(folder):
    """Two stylists who work for one afternoon, with services of three lengths."""
    keys = KEYS.replace("tell: [doctor]", "").replace("[date, time]", "[service, stylist, date, time]")
    keys = keys.replace("capacity: 1", "hours: hours.csv\nresource: stylist\nduration: minutes\nevery: 15")
    (folder / "domain.yaml").write_text(keys)
    (folder / "table.csv").write_text("service,minutes\ntrim,15\nhaircut,45\ncolour,90\n")
    (folder / "hours.csv").write_text(
        "stylist,day,from,to\nMarta,2026-01-12,12:00,18:00\nInes,2026-01-12,13:00,19:00\n"
    )
    return askwise.train(folder, folder / "agent", manager="rule").domain, folder / "agent"


def overlaps(ledger):
    """How many bookings begin before an earlier one of their resource has ended."""
    held = sorted((each["resource"], each["start"], each["end"]) for each in ledger if each["resource"])
    return sum(one[0] == other[0] and other[1] < one[2] for one, other in combinations(held, 2))


class StandIn(ThreadingHTTPServer):
    """A booking system on a free port of loopback. `fault(route)` says what it does wrong next, if anything."""

    daemon_threads, request_queue_size = True, 512

    def __init__(self, rows, fault=lambda route: None, delay=0, fills=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.rows, self.fault, self.delay, self.fills = rows, fault, delay, fills
        self.bookings, self.answers, self.requests = {}, {}, []
        self.at_work = set()  # keys, to which it answers as the IETF's draft of Idempotency-Key says
        self.lock, self.is_booking = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, request, client_address):
        """A client that is killed leaves its connection broken."""

    def answer(self, route, body, key, refuses):
        taken = {slot_of(each["row"]) for each in self.bookings.values()} if self.fills else ()
        if route == "search":
            return 200, {"rows": [row for row in self.rows if slot_of(row) not in taken]}
        if route == "find":
            return 200, {
                "bookings": [each for each in self.bookings.values() if each["reference"] == body["reference"]]
            }
        if key in self.answers:
            return self.answers[key]
        if refuses or (route == "book" and slot_of(body["row"]) in taken):
            answer = 409, {"message": "Sorry, that cannot be done."}
        elif route == "book":
            reference = f"B-{100 + len(self.answers)}"
            self.bookings[reference] = body | {"reference": reference}
            answer = 201, {"reference": reference}
        else:
            self.bookings.pop(body["reference"], None)
            answer = 200, {}
        return self.answers.setdefault(key, answer)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        server, route, content = self.server, self.path[1:], self.rfile.read(int(self.headers["Content-Length"]))
        if len(content) < int(self.headers["Content-Length"]):  # the client was killed while it sent this
            return None
        if route == "book":
            server.is_booking.set()
        server.requests.append((route, self.headers, content))
        if (key := self.headers["Idempotency-Key"]) in server.at_work:
            return self.send(409, b'{"title": "The first request with this key is still running."}')
        fault = server.fault(route)
        if fault == "work on":
            server.at_work.add(key)
            with suppress(OSError):  # the client has been killed already
                self.connection.shutdown(socket.SHUT_RDWR)
        time.sleep(WORK_SECONDS if fault in ("hang", "work on") else server.delay)
        if isinstance(fault, tuple):
            return self.send(*fault)
        if fault == "fail":
            return self.send(500, b"")
        with server.lock:
            status, answer = server.answer(route, json.loads(content), key, fault == "refuse")
            server.at_work.discard(key)
        self.close_connection = fault in ("drop", "work on")
        return None if self.close_connection else self.send(status, json.dumps(answer).encode())

    def send(self, status, content, headers=()):
        self.send_response(status)
        for header in (("Content-Length", len(content)), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Race:
    """Each caller goes as far as their first read-back, and then all agree at once."""

    def __init__(self, domain, *arguments, servers=1):
        """Each request goes to one of the `servers`, at random."""
        self._caller, self._arguments, self.kills = Caller(domain), arguments, 0
        self._servers = [Server(*arguments) for _ in range(servers)]
        self.answered = {}  # the agent's text, by conversation and turn
        self.told, self.unknown, self.refused = {}, set(), 0  # references with their slots, and conversations

    @property
    def server(self):
        return self._servers[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self._servers:
            server.__exit__()

    def run(self, callers, seed, backend=None, kills=0, database=None):
        """Kills come at random, or just after callers agree to book. After each, the `database` crashes too."""
        is_booking = backend.is_booking if backend else threading.Event()
        start, rng = threading.Barrier(callers, None if backend else is_booking.set, timeout=600), Random(seed)
        with ThreadPoolExecutor(callers) as pool:
            calls = [pool.submit(self._call, Random(rng.random()), start) for _ in range(callers)]
            for _ in range(kills):
                is_booking.clear()
                is_booking.wait(rng.uniform(0.5, 4))
                time.sleep(rng.uniform(0, 0.2))
                if all(call.done() for call in calls):
                    break
                self._servers[place := rng.randrange(len(self._servers))].__exit__()
                if database:
                    time.sleep(rng.uniform(0, 0.3))
                    database.crash()
                    database.start()
                self._servers[place], self.kills = Server(*self._arguments), self.kills + 1
        for call in calls:
            call.result()

    def settled(self, seconds=120):
        """The ledger, once it knows how every operation came out."""
        deadline = Deadline(seconds)
        while any(each["status"] == "unknown" for each in self.server.get("operator/bookings")):
            deadline.check()
            time.sleep(0.2)
        return [each for each in self.server.get("operator/bookings") if each["status"] == "booked"]

    def faults(self, made=None):
        """Counts, all of which should be 0. `made` are the backend's bookings."""
        ledger = self.settled()
        held = {each["reference"]: slot_of(each["row"]) for each in ledger}
        true = held if made is None else {reference: slot_of(each["row"]) for reference, each in made.items()}
        untold = [e for e in ledger if e["reference"] not in self.told and e["conversation"] not in self.unknown]
        repeats = Counter(true.values()) + Counter(each["conversation"] for each in ledger)
        chats = [self.server.get(f"conversations/{id}") for id in {id for id, _ in self.answered}]
        stored = {(chat["id"], turn["number"]): turn["text"] for chat in chats for turn in chat["turns"]}
        return {
            "turns lost or doubled": len(stored.items() ^ self.answered.items()),
            "lost": len(true.items() ^ held.items()) + len(untold),
            "doubled": sum(count - 1 for count in repeats.values()),
            "overlapping": overlaps(ledger),
            "claimed without being made": len(self.told.items() - true.items()),
        }

    def _call(self, rng, start):
        turns, answer, has_waited = self._caller.turns(rng), None, False
        # A client that threads share can close a connection from which another thread is about to read.
        client = httpx.Client(timeout=120, trust_env=False, verify=False)
        try:
            id = self._post(client, "")["id"]
            while (request := turns.send(answer))[0] != "end":
                if answer and answer["expects"] == "consent" and not has_waited:
                    has_waited = start.wait() >= 0
                answer = self._post(client, f"/{id}/turns", request[1])
                self.answered[id, answer["number"]] = answer["text"]
                types = [act["type"] for act in answer["acts"]]
                if "booked" in types:
                    self.told[answer["result"]["reference"]] = slot_of(answer["result"]["row"])
                self.unknown |= {id} if "unknown" in types else set()
                self.refused += "unavailable" in types
        finally:
            client.close()
            if not has_waited:
                start.wait()

    def _post(self, client, path, body=None):
        """Sent again, with the same turn id, until it is answered. Each kill starts the wait anew."""
        deadline, kills = Deadline(300), self.kills
        while True:
            if kills != self.kills:
                deadline, kills = Deadline(300), self.kills
            deadline.check()
            with suppress(httpx.TransportError):
                response = client.post(f"{choice(self._servers).url}/api/conversations{path}", json=body)
                if response.status_code not in (429, 503):
                    return response.raise_for_status().json()
            time.sleep(0.5)
