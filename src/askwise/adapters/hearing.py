"""A recogniser's results, as the hypotheses that a chat or a slot takes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from askwise.confirm.words import plain_words
from askwise.nlu.hypotheses import MAX_CHARACTERS, MAX_IN_ALL, MAX_READ

Heard = list[tuple[str, float | None]]  # the best comes first


def cleaned(alternatives: Iterable[tuple[Any, Any]]) -> Heard:
    """Without empty texts, and those that differ only in case or punctuation. A confidence of 0 means unknown."""
    distinct: dict[tuple[str, ...], tuple[str, float | None]] = {}
    for text, confidence in alternatives:
        if isinstance(text, str) and text.strip():
            distinct.setdefault(tuple(plain_words(text)), (text.strip(), _known(confidence)))
    return [*distinct.values()]


def joined(segments: Sequence[Heard]) -> Heard:
    """One turn from its segments. It is as sure as the weakest, and each runner-up differs in one of them."""
    texts = [segment[0][0] for segment in segments]
    weakest = min((segment[0][1] for segment in segments if segment[0][1]), default=None)
    runners: Heard = []
    for place, ((_, best), *others) in enumerate(segments):
        for text, own in others:
            confidence = min(own * (weakest / best), 1) if weakest and own and best else None
            runners.append((" ".join([*texts[:place], text, *texts[place + 1 :]]), confidence))
    ranked = [(" ".join(texts), weakest), *sorted(runners, key=lambda each: -(each[1] or 0))]
    longest = min(max(len(text) for text, _ in ranked), MAX_CHARACTERS) or 1
    return cleaned((text[:MAX_CHARACTERS], own) for text, own in ranked[: min(MAX_READ, MAX_IN_ALL // longest)])


def read_result(text: str, result: Any) -> Heard:
    """A transcript, with the confidence and alternatives that its provider's raw result has, if any."""
    listed = cleaned(_alternatives(result))
    if listed and plain_words(listed[0][0]) == plain_words(text):
        return cleaned([(text, listed[0][1]), *listed[1:]])
    # The transcript is only a part of the result, or the provider gives no list.
    words = [_known(_field(word, "confidence")) for word in _list(result, "words")]
    confidence = listed[0][1] if listed else _known(_field(result, "confidence"))
    return cleaned([(text, confidence or min(filter(None, words), default=None))])


def _alternatives(result: Any) -> list[tuple[Any, Any]]:
    if isinstance(detail := _field(_field(result, "result"), "json"), str):  # Azure
        try:
            return [
                (_field(each, "Display"), _field(each, "Confidence")) for each in _list(json.loads(detail), "NBest")
            ]
        except ValueError:
            return []
    listed = _list(_field(result, "channel"), "alternatives") or _list(result, "alternatives")  # Deepgram, Google
    return [(_field(each, "transcript"), _field(each, "confidence")) for each in listed]


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _list(holder: Any, name: str) -> list[Any]:
    return [*value] if isinstance(value := _field(holder, name), Iterable) else []


def _known(confidence: Any) -> float | None:
    # Rounding can put a certain result a little above 1.
    return min(float(confidence), 1) if isinstance(confidence, Real) and 0 < float(confidence) < 1.01 else None
