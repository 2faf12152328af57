"""A real server process, and simulated users who talk to it over HTTP. The tests use these too."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import httpx
from deadlines import wait_until
from pydantic import TypeAdapter

from askwise.dialogue.agent_acts import AgentAct
from askwise.domain.domain import SOME_MIDNIGHT
from askwise.domain.goals import Goals
from askwise.english.speaking.speaker import Speaker
from askwise.simulate.channel import Channel
from askwise.simulate.goal_user import GoalUser

TOKEN, CHAT_TOKEN = "a-token-for-trying-things", "another-token-for-chats"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}
_ACTS = TypeAdapter(list[AgentAct])


class Server:
    """`askwise serve` on a free port of loopback, by default at the simulator's time. `client` sends no token."""

    def __init__(self, *arguments, program=(sys.executable, "-m", "askwise"), has_clock=True, **environment):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [
            *program,
            "serve",
            "--port",
            "0",
            *["--now", SOME_MIDNIGHT.isoformat()] * has_clock,
            *map(str, arguments),
        ]
        environment = os.environ | {"ASKWISE_TOKEN": TOKEN, "ASKWISE_CHAT_TOKEN": CHAT_TOKEN} | environment
        self.process = subprocess.Popen(
            command, stdout=self._log, stderr=self._log, env=environment, start_new_session=True
        )
        try:
            wait_until(self._is_up, seconds=300)
        except TimeoutError:
            self.kill()
            raise
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def _is_up(self):
        if self.process.poll() is not None:
            raise RuntimeError(self.log())
        if not (found := re.search(r"http://127\.0\.0\.1:\d+", self.log())):
            return False
        self.url = found[0]
        try:
            return httpx.get(f"{self.url}/health", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False

    def log(self):
        return Path(self._log.name).read_text()

    @property
    def store(self):
        return Path(re.search(r"Store +(.+)", self.log())[1])

    def kill(self):
        """As `kill -9`, for the workers too."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    def post(self, path, **body):
        return self.client.post(f"/api/{path}", json=body).raise_for_status().json()

    def get(self, path):
        return self.client.get(f"/api/{path}", headers=OPERATOR).raise_for_status().json()


def as_json(act):
    fields = "type", "inform", "request", "confidence", "type_confidence", "wishes", "others"
    return {name: getattr(act, name) for name in fields}


class Caller:
    """The goal user of a domain, in acts or in sentences. On a noisy channel they have a recogniser's confidence."""

    def __init__(self, domain, words=True):
        self._words = words
        self._domain, self._goals = domain, Goals(domain, test=False)
        self._speaker, self._channel = Speaker(domain), Channel(domain)

    def turns(self, rng):
        """Yields each request's path within the conversation and its body, and is sent the answer."""
        user = GoalUser(self._domain, self._goals.draw(rng), rng)
        said, asked = user.open(), None
        for number in range(self._domain.max_exchanges):
            answer = yield "turns", self._saying(said, asked, rng) | {"turn_id": str(number)}
            acts = _ACTS.validate_python(answer["acts"])
            if acts[-1].type != "closing":
                said, asked = user.reply(acts), answer["role"]
            if answer["done"] or user.success is not None:
                break
        goal = asdict(user.goal)
        yield "end", {"success": bool(user.success), "goal": goal}

    def _saying(self, said, asked, rng):
        heard = self._channel.hear(said, rng)
        if not self._words:
            return {"act": as_json(heard)}
        text = self._speaker.say(heard, asked, rng)
        if heard is said:
            return {"text": text}
        confidence = min([heard.type_confidence, *(heard.confidence or {}).values()])
        return {"hypotheses": [{"text": text, "confidence": confidence}]}

    def call(self, server, rng, **beginning):
        """One whole conversation. Returns the server's overview of it."""
        id, turns, answer = server.post("conversations", **beginning)["id"], self.turns(rng), None
        while True:
            path, body = turns.send(answer)
            answer = server.post(f"conversations/{id}/{path}", **body)
            if path == "end":
                return answer
