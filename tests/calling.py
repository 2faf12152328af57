"""A caller of a real server, in sentences or in acts."""

import time
from itertools import count

from deadlines import Deadline

_TURNS = count()
CONSENT = {"type": "confirm_answer", "others": [["yes"], ["consent"]]}


def inform(*others, **values):
    return {"type": "inform", "inform": values, "others": others}


class Call:
    """With an `address`, it comes as through a proxy on the server's machine."""

    def __init__(self, server, *lines, address=None):
        self.server, self._headers = server, {"X-Forwarded-For": address} if address else {}
        self.id = server.client.post("/api/conversations", headers=self._headers).raise_for_status().json()["id"]
        if lines:
            self.say(*lines)

    def say(self, *lines):
        for line in lines:
            path, deadline = f"/api/conversations/{self.id}/turns", Deadline()
            body = {"text" if isinstance(line, str) else "act": line, "turn_id": next(_TURNS)}
            while (response := self.server.client.post(path, json=body, headers=self._headers)).status_code == 429:
                deadline.check()
                time.sleep(0.2)
            self.answer = response.raise_for_status().json()
        return self.answer["text"]

    @property
    def reference(self):
        return self.answer["result"]["reference"]

    @property
    def acts(self):
        return [each["type"] for each in self.answer["acts"]]
