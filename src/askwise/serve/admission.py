"""Lets a few requests in at a time. Many busy threads lose a third of their time in handing Python's lock around."""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

AT_ONCE = 4
SLOW_SECONDS = 0.025  # after which a request no longer counts, so one that waits for a backend holds up no others


class Admission:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._places = app, asyncio.Semaphore(AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._places.acquire()
        place = asyncio.create_task(asyncio.sleep(SLOW_SECONDS))
        place.add_done_callback(lambda _: self._places.release())
        try:
            await self._app(scope, receive, send)
        finally:
            place.cancel()
