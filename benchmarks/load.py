"""A load of turns that costs its sender little, so that it can share two cores with the server. Needs Linux."""

import asyncio
import os
import time
from itertools import product
from pathlib import Path
from typing import NamedTuple

LINES = 32  # conversations at a time
_BEFORE = "", "well, ", "um, ", "so, ", "oh, ", "er, ", "hmm, ", "ah, ", "uh, ", "now, ", "look, ", "right, ", "erm, "
_AFTER = "", " please", " thanks", " then", " I think", " really", " actually", " I guess", " I suppose"


def unrepeated(texts):
    """Each text with as few filler words as make it new, so that no cache knows it."""
    ways, seen = {}, set()
    for text in texts:
        fillers = ways.setdefault(text, product(*[_BEFORE] * 3, _AFTER))
        yield (new := next(each for *before, after in fillers if (each := "".join(before) + text + after) not in seen))
        seen.add(new)


class Played(NamedTuple):
    turns: int
    cpu_seconds: float  # the server's
    seconds: float

    @property
    def milliseconds(self):
        return 1000 * self.cpu_seconds / self.turns

    @property
    def rate(self):
        return self.turns / self.seconds


def _processes(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(each for child in children for each in _processes(int(child)))]


def cpu_seconds(server):
    fields = (
        Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in _processes(server.process.pid)
    )
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def megabytes(server):
    pages = (int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in _processes(server.process.pid))
    return sum(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6


class Load:
    def __init__(self, server):
        self._server, self._port = server, int(server.url.rpartition(":")[2])

    def play(self, scripts):
        """Each script is the JSON bodies of one conversation's turns. Beginning the conversations is not timed."""
        ids = [self._server.post("conversations")["id"] for _ in scripts]
        waiting = [(f"/api/conversations/{id}/turns", script) for id, script in zip(ids, scripts, strict=True)]
        return self.send(waiting)

    def send(self, waiting, content_type="application/json"):
        """`waiting` has a path and the bodies that go to it in order, until one is refused."""

        async def every_line():
            return await asyncio.gather(*(self._line(waiting, content_type) for _ in range(LINES)))

        cpu, began = cpu_seconds(self._server), time.perf_counter()
        turns, seconds = sum(asyncio.run(every_line())), time.perf_counter() - began
        return Played(turns, cpu_seconds(self._server) - cpu, seconds)

    async def _line(self, waiting, content_type):
        (reader, writer), turns = await asyncio.open_connection("127.0.0.1", self._port), 0
        while waiting:
            path, bodies = waiting.pop()
            for body in map(str.encode, bodies):
                head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {content_type}\r\n"
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
                answer = (await reader.readuntil(b"\r\n\r\n")).lower()
                content = await reader.readexactly(int(answer.partition(b"content-length: ")[2].partition(b"\r")[0]))
                if answer.startswith(b"http/1.1 410"):
                    break
                if not answer.startswith(b"http/1.1 200"):
                    raise RuntimeError(content.decode())
                turns += 1
        writer.close()
        return turns
