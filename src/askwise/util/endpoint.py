"""Where a language model is. Only the environment or a program can say, and never a file that may be someone else's."""

import importlib.util
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from askwise.util.errors import AskwiseError

URL, MODEL, KEY, SECONDS, EFFORT = (f"ASKWISE_LLM_{name}" for name in ("URL", "MODEL", "KEY", "SECONDS", "EFFORT"))
USUAL_SECONDS, MAX_SECONDS = 2, 120
HOW_TO_NAME = f"Set {URL} to an address like http://127.0.0.1:8080/v1, and {MODEL} to the model's name there."


@dataclass(frozen=True)
class Endpoint:
    """No message repeats the address or the key, since either may hold a secret."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    seconds: float = USUAL_SECONDS  # that a turn waits for the model
    effort: str = ""  # of a model that reasons, in its provider's word

    def __post_init__(self) -> None:
        if not _is_address(self.url):
            raise AskwiseError(f"{URL}: this is not a plain web address. {HOW_TO_NAME} A key goes in {KEY}.")
        if not self.model:
            raise AskwiseError(f"{MODEL} is not set. Set it to the name that the endpoint has for the model.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise AskwiseError(f"{KEY}: this holds a character that no key has. Copy it again.")
        if not 0 < self.seconds <= MAX_SECONDS:
            raise AskwiseError(f"{SECONDS}: give a number above 0 and up to {MAX_SECONDS}, such as {USUAL_SECONDS}.")
        if not importlib.util.find_spec("openai"):
            raise AskwiseError('A language model needs the openai package. Run: pip install "askwise[llm]"')

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def named_endpoint() -> Endpoint | None:
    """OpenAI's own variables are not read: they may be set for another program, and for another company's server."""
    url, model, key, seconds, effort = (os.environ.get(name, "").strip() for name in (URL, MODEL, KEY, SECONDS, EFFORT))
    try:
        waited = float(seconds or USUAL_SECONDS)
    except ValueError:
        waited = 0
    return Endpoint(url, model, key, waited, effort.lower()) if url else None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_place = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_more = "@" in parts.netloc or parts.query or parts.fragment or " " in url or not url.isprintable()
    return parts.scheme in ("http", "https") and has_place and not has_more
