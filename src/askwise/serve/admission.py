"""Lets few turns in at a time. Busy threads lose over a third of their time in handing Python's lock around."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

WAITING_AT_ONCE = 4  # where turns wait for a database, a backend or a language model. Otherwise it is one.
SLOW_SECONDS = 0.025  # after which a request no longer counts, so one that waits holds up no others


class Admission:
    """A request takes its place once its body has come. One without a body needs none."""

    def __init__(self, app: ASGIApp, turns_wait: bool) -> None:
        self._app, self._places = app, asyncio.Semaphore(WAITING_AT_ONCE if turns_wait else 1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        timers: list[asyncio.TimerHandle] = []  # one, while it has a place

        def leave() -> None:
            if timers:
                timers.pop().cancel()
                self._places.release()

        async def receive_and_wait() -> Message:
            message = await receive()
            if message.get("body") and not message.get("more_body"):
                await self._places.acquire()
                timers.append(asyncio.get_running_loop().call_later(SLOW_SECONDS, leave))
            return message

        try:
            await self._app(scope, receive_and_wait, send)
        finally:
            leave()
