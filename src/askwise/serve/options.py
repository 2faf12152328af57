"""How a server is set up."""

import ipaddress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from askwise.util.validation import Model, Problem

MAX_BOOKINGS = 5


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise Problem(f'"{url}" is not a web address. Write it like https://agent.example.com.')
    return url.rstrip("/")


def _number(number: str) -> str:
    digits = "".join(each for each in number if each not in " ()-.")
    if not (digits.isascii() and digits[1:].isdecimal() and digits[0] == "+"):
        raise Problem(f'"{number}" is not a phone number. Write it with its country code, like +15550100.')
    return digits


Address = Annotated[str, AfterValidator(_address)]


class Options(Model):
    folders: list[Path] = Field(min_length=1)
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=64)
    store: str | None = None
    open: list[Literal["api", "confirmer", "rasa", "voicexml"]] = Field(default_factory=list)
    origin: list[Address] = Field(default_factory=list)
    public_url: Address | None = None
    hand_off: Annotated[str, AfterValidator(_number)] | None = None
    idle_minutes: float = Field(default=30, gt=0, le=1e6)
    rate: int | None = Field(default=None, ge=1)
    recogniser: str | None = None
    voice: str | None = None
    understander: str | None = None
    table: Path | None = None
    hours: Path | None = None
    busy: list[str] = Field(default_factory=list)
    max_bookings: int = Field(default=MAX_BOOKINGS, ge=0)
    backend: str | None = None
    now: datetime | None = None

    @property
    def is_private(self) -> bool:
        """Only programs on this machine can reach it, as far as it has been told."""
        return is_loopback(self.host) and not self.public_url


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
