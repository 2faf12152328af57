"""Hashes of what is personal, such as a phone number. Without the secret, a guess cannot be checked against one."""

import hashlib
import hmac
import os
import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from askwise.util.errors import AskwiseError
from askwise.util.files import replacing

SECRET_VARIABLE, SHORTEST_SECRET = "ASKWISE_SECRET", 16


class Hasher:
    def __init__(self, secret: str) -> None:
        self._secret = secret.strip().encode(errors="replace")
        self.mark = self.keyed(b"mark").hex()[:8]  # which tells what secret a hash was made with

    def keyed(self, digest: bytes) -> bytes:
        """It takes a plain hash, so that one which was stored without a secret can be given one."""
        return hmac.digest(self._secret, digest, "sha256")

    def marked(self, digest: bytes) -> str:
        return f"{self.mark}:{self.keyed(digest).hex()[:32]}"

    def of(self, kind: str, name: str) -> str:
        return self.marked(hashlib.sha256(f"{kind} {name}".encode(errors="replace")).digest())


def hasher_for(marks: Collection[str], file: Path | None, others: Sequence[str] = ()) -> Hasher:
    """The one that made hashes with these `marks`, if its secret is in the environment, in `file` or among `others`.

    Otherwise it has the first of those that there is. The file is made if there is none.
    """
    given = os.environ.get(SECRET_VARIABLE, "").strip()
    if given and len(given) < SHORTEST_SECRET:
        raise AskwiseError(
            f"{SECRET_VARIABLE}: a secret needs {SHORTEST_SECRET} or more characters. Give a longer one."
        )
    hashers = [Hasher(each) for each in (given, *others, file and secret_in(file)) if each]
    if known := [each for each in hashers if each.mark in marks] or hashers:
        return known[0]
    new = secrets.token_hex(32)
    return Hasher(_keep(new, file) if file else new)


def secret_in(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def _keep(secret: str, file: Path) -> str:
    """Of two programs that do this at once, both get the first one's. Where nothing can be written, it is lost."""
    with suppress(OSError):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(file.with_name(f".{file.name}.lock"), mode=0o600):
            if not secret_in(file):
                with replacing(file, private=True) as opened:
                    opened.write(f"{secret}\n".encode())
    return secret_in(file) or secret
