"""Times each feature through each interface that offers it, on a small input and a large one. Needs ASKWISE_DATA.

python benchmarks/interfaces.py [small] [large]

The tables and logs are drawn at random, and no sentence comes twice. A command's time includes its start. All times
are CPU time, but for the server's start and the operator's routes, which are waits. The adapters are timed through
the call that both share, without their frameworks.
"""

import asyncio
import csv
import json
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random
from urllib.parse import urlencode

from callers import OPERATOR, Server
from comparisons import DATA
from large_table import invented
from load import Load, cpu_seconds, unrepeated
from measure import ASKWISE, cost
from twilio.request_validator import RequestValidator

import askwise
from askwise.adapters.call import Call
from askwise.domain.domain import SOME_MIDNIGHT
from askwise.util.threads import keep_to_one_thread

# The rows of the table, the calls in the log, the towns of both, and the POMDP.
SIZES = {"small": (40, 300, 6, "Tiger.pomdp"), "large": (30_000, 50_000, 300, "RockSample_7_8.pomdpx")}
CHATS, SECRET = 60, "a-stand-in-for-twilio"
OPERATOR_ROUTES = "conversations?q=pottery", "measures", "failures", "diary", "bookings.csv", "export"
CRAFTS = "pottery", "weaving", "welding", "baking", "juggling", "sailing", "archery", "drawing"


def write_table(path, count, towns, rng):
    days = [SOME_MIDNIGHT.date() + timedelta(n) for n in range(1, 120)]
    rows = [
        [
            f"{invented(rng).title()} Studio",
            rng.choice(CRAFTS),
            rng.choice(towns),
            rng.choice(days),
            f"{hour}:00",
            price,
        ]
        for hour, price in ((rng.randrange(9, 20), f"${rng.randrange(15, 90)}") for _ in range(count))
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["name", "craft", "town", "date", "time", "price"], *rows])
    return rows


def write_log(path, calls, towns, rng):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["call", "turn", "concept", "prompt", "prompted_value", "said", "heard", "confidence"])
        for call in range(calls):
            said = rng.choice(towns)
            heard = said if rng.random() < 0.8 else rng.choice(towns)
            sure, answer = rng.betavariate(*((6, 2) if heard == said else (2, 3))), "yes" if heard == said else "no"
            table.writerow([f"{path.stem}-{call}", 1, "town", "ask", "", said, heard, round(sure, 3)])
            table.writerow(
                [f"{path.stem}-{call}", 2, "town", "verify", heard, answer, answer, round(rng.betavariate(6, 1), 3)]
            )


class Talk:
    """Gives new chats, each of which asks for a row and books it."""

    def __init__(self, rows, rng):
        self._chats = (self._lines(*rng.choice(rows)) for _ in iter(int, 1))
        self._texts = unrepeated(line for chat in self._chats for line in chat)

    def _lines(self, name, craft, town, day, hour, price):
        return f"I'd like a {craft} class in {town}", f"on {day:%B} {day.day} at {hour}", "what does it cost?", "yes"

    def chats(self, count=CHATS):
        return [[next(self._texts) for _ in range(4)] for _ in range(count)]


def milliseconds(work, count):
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started) / count


def commands(folder, model):
    domain, agent, policy = (folder / name for name in ("domain", "agent", "policy"))
    ask = "--ask", "craft,town,date,time"
    for name, arguments in {
        "--help": ["--help"],
        "init": ["init", folder / "table.csv", *ask, "--out", domain],
        "check": ["check", domain],
        "train, `rule`": ["train", domain, "--manager", "rule", "--out", agent],
        "train, the default": ["train", domain, "--out", folder / "learner"],
        "evaluate": ["evaluate", agent],
        "fit": ["fit", folder / "log.csv", "--out", policy],
        "audit": ["audit", policy, folder / "later.csv"],
        "solve, 1,000 backups": ["solve", DATA / "pomdp" / "standard" / model, "--backups", 1000],
    }.items():
        yield f"{name}: command, s", cost(*ASKWISE, *arguments).cpu_seconds


def in_python(folder, talk, towns, rng):
    first = "import askwise, sys; askwise.Agent.load(sys.argv[1]).start().reply('a pottery class, please')"
    yield "start and a first turn: Python, s", cost(sys.executable, "-c", first, folder / "agent").cpu_seconds
    began = time.perf_counter()
    lines = "\n".join(talk.chats(1)[0]).encode()
    subprocess.run([*ASKWISE, "chat", folder / "agent"], input=lines, check=True, capture_output=True)
    yield "start and a chat: command, s", time.perf_counter() - began
    (agent := askwise.Agent.load(folder / "agent")).prepare(SOME_MIDNIGHT)
    start = partial(agent.start, now=SOME_MIDNIGHT)

    def chat(lines):
        own = start()
        return [own.reply(line) for line in lines if not own.done]

    yield "a typed turn: Python, ms", milliseconds(lambda: [*map(chat, talk.chats())], 4 * CHATS)
    calls = [ScriptedLine(lines).call(start()) for lines in talk.chats()]
    yield "a typed turn: the adapters, ms", milliseconds(lambda: [*map(asyncio.run, calls)], 4 * CHATS)
    confirmer = askwise.Confirmer.load(folder / "policy")

    def settle():
        for _ in range(1000):
            (slot := confirmer.start("town")).hear(rng.choice(towns), rng.random())
            slot.decide()

    yield "a Confirmer's decision: Python, ms", milliseconds(settle, 1000)


class ScriptedLine:
    """Answers each prompt at once, and hangs up after its last line."""

    def __init__(self, lines):
        self._lines, self._is_over = [*lines], asyncio.Event()

    async def call(self, chat):
        self._call = Call(chat, self)
        tasks = [asyncio.create_task(each) for each in (self._call.run(), self._is_over.wait())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)

    async def play(self, text, is_last):
        answer = partial(self._call.end_turn, [(self._lines.pop(0), 0.9)]) if self._lines else self._is_over.set
        asyncio.get_running_loop().call_soon(answer)
        return True

    async def favour(self, words):
        pass


def twilio_turns(server, chats):
    before, turns = cpu_seconds(server), 0
    for call, lines in enumerate(chats):
        for turn, line in enumerate(["", *lines]):
            path, form = (
                f"/twilio/voice?{urlencode({'turn': turn} if turn else {})}".rstrip("?"),
                {"CallSid": f"CA{call}"},
            )
            form |= {"SpeechResult": line, "Confidence": "0.9"} if turn else {}
            signature = RequestValidator(SECRET).compute_signature(server.url + path, form)
            server.client.post(path, data=form, headers={"X-Twilio-Signature": signature}).raise_for_status()
            turns += bool(turn)
    return 1000 * (cpu_seconds(server) - before) / turns


def served(folder, talk, towns, rng):
    began = time.perf_counter()
    with Server(folder / "agent", folder / "policy", "--max-bookings", 0, TWILIO_AUTH_TOKEN=SECRET) as server:
        yield "start: server, s", time.perf_counter() - began
        load = Load(server)
        scripts = [[json.dumps({"text": line}) for line in lines] for lines in talk.chats()]
        yield "a typed turn: JSON API, ms", load.play(scripts).milliseconds
        messages = [
            ("/webhooks/rest/webhook", [json.dumps({"sender": f"sender {n}", "message": line}) for line in lines])
            for n, lines in enumerate(talk.chats())
        ]
        yield "a typed turn: Rasa, ms", load.send(messages).milliseconds
        yield "a typed turn: Twilio, ms", twilio_turns(server, talk.chats())
        heard = [json.dumps({"heard": rng.choice(towns), "confidence": rng.random()}) for _ in range(300)]
        slots = [(f"/api/slots/{server.post('slots', concept='town')['id']}/turns", [each]) for each in heard]
        yield "a Confirmer's decision: JSON API, ms", load.send(slots).milliseconds
        for route in OPERATOR_ROUTES:
            began = time.perf_counter()
            server.client.get(f"/api/operator/{route}", headers=OPERATOR).raise_for_status()
            yield f"the operator's {route.partition('?')[0]}: JSON API, ms", 1000 * (time.perf_counter() - began)
    for command in "conversations", "bookings":
        yield f"{command}: command, s", cost(*ASKWISE, command, folder / "agent").cpu_seconds


def measure(folder, rows, calls, town_count, model):
    rng = Random(rows)
    towns = [invented(rng).title() for _ in range(town_count)]
    talk = Talk(write_table(folder / "table.csv", rows, towns, rng), rng)
    for name in "log.csv", "later.csv":
        write_log(folder / name, calls, towns, rng)
    yield from commands(folder, model)
    yield from in_python(folder, talk, towns, rng)
    yield from served(folder, talk, towns, rng)


if __name__ == "__main__":
    keep_to_one_thread()
    for size in sys.argv[1:] or SIZES:
        print("\n{}: {:,} rows, {:,} logged calls, {} towns, {}".format(size, *SIZES[size]))
        with tempfile.TemporaryDirectory() as scratch:
            for what, figure in measure(Path(scratch), *SIZES[size]):
                print(f"| {what} | {figure:.3g} |", flush=True)
