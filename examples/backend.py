"""A booking system for the bundled clinic, which keeps its bookings in an SQLite file.

    python examples/backend.py bookings.sqlite 8001
    askwise serve clinic-agent --backend http://127.0.0.1:8001

It leaves searching to the agent's table, since it has no /search.
"""

import base64
import hmac
import json
import os
import secrets
import sqlite3
import sys
import time

import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException, Request
from fastapi.responses import JSONResponse

SECRET = base64.b64decode(os.environ.get("ASKWISE_BACKEND_SECRET", "").removeprefix("whsec_"))
db = sqlite3.connect(sys.argv[1])
db.execute("CREATE TABLE IF NOT EXISTS bookings (reference PRIMARY KEY, slot UNIQUE, booking)")
db.execute("CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, status, body)")


async def check_signature(request: Request):
    id, timestamp, given = (request.headers.get(f"webhook-{name}", "0") for name in ("id", "timestamp", "signature"))
    signature = hmac.digest(SECRET, f"{id}.{timestamp}.".encode() + await request.body(), "sha256")
    is_signed = hmac.compare_digest(given.encode(), b"v1," + base64.b64encode(signature))
    if SECRET and not (is_signed and abs(time.time() - int(timestamp)) < 300):
        raise HTTPException(401)


app = FastAPI(dependencies=[Depends(check_signature)])


def once(key, work):
    """The work and its answer are stored together, and a key that comes again gets the same answer."""
    with db:
        if not (answer := db.execute("SELECT status, body FROM answers WHERE key = ?", [key]).fetchone()):
            status, body = work()
            db.execute("INSERT INTO answers VALUES (?, ?, ?)", [key, *(answer := (status, json.dumps(body)))])
    return JSONResponse(json.loads(answer[1]), answer[0])


@app.post("/book")
async def book(body: dict, idempotency_key: str = Header()):
    def work():
        reference, slot = str(10**7 + secrets.randbelow(9 * 10**7)), json.dumps(body["row"], sort_keys=True)
        row = reference, slot, json.dumps(body | {"reference": reference})
        if db.execute("INSERT OR IGNORE INTO bookings VALUES (?, ?, ?)", row).rowcount:
            return 201, {"reference": reference}
        return 409, {"message": "Sorry, somebody has just taken that."}

    return once(idempotency_key, work)


@app.post("/find")
async def find(body: dict):
    rows = db.execute("SELECT booking FROM bookings WHERE reference = ?", [body["reference"]])
    return {"bookings": [json.loads(booking) for (booking,) in rows]}  # askwise checks the caller's detail


@app.post("/cancel")
async def cancel(body: dict, idempotency_key: str = Header()):
    def work():
        db.execute("DELETE FROM bookings WHERE reference = ?", [body["reference"]])
        return 200, {}

    return once(idempotency_key, work)


uvicorn.run(app, port=int(sys.argv[2]))
