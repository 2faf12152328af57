"""A recogniser's results, as the hypotheses that a chat or a slot takes."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from askwise.confirm import ASSUMED_CONFIDENCE, Hypotheses
from askwise.domain.symbols import plain_words
from askwise.util.errors import AskwiseError

MAX_CHARACTERS, MAX_HYPOTHESES, MAX_IN_ALL = 2000, 20, 4000  # of a turn
MAX_READ = 10  # of the best hypotheses. More would add little but time.
Heard = list[tuple[str, float | None]]  # the best comes first
_LISTS = (  # the key of a provider's n-best list, and those of an entry
    ("alternatives", "transcript", "confidence"),  # Deepgram and Google
    ("NBest", "Display", "Confidence"),  # Azure
    ("nBest", "display", "confidence"),  # Azure's batches
)
_GOOGLE_WITHOUT_RESULTS = {  # what is left of its reply to silence: in version 1, and in version 2's metadata
    *("requestId", "totalBilledTime", "total_billed_time"),
    *("totalBilledDuration", "total_billed_duration"),
}


def best_first(hypotheses: Heard) -> Heard:
    """By confidence, unless the first has none: a recogniser's own order then says more."""
    return sorted(hypotheses, key=lambda each: -(each[1] or 0)) if hypotheses and hypotheses[0][1] else hypotheses


def ranked(hypotheses: Hypotheses) -> list[tuple[str, float]]:
    """The best first, each with a confidence. One that came without is less likely than the one before it."""
    weighed, assumed = [], ASSUMED_CONFIDENCE
    for text, confidence in hypotheses:
        weighed.append((text, assumed if confidence is None else confidence))
        assumed = weighed[-1][1] * (1 - ASSUMED_CONFIDENCE)
    return sorted(weighed, key=lambda each: -each[1])


def check_hypotheses(hypotheses: object) -> None:
    if not isinstance(hypotheses, Sequence) or not all(map(_is_hypothesis, hypotheses)):
        raise AskwiseError("Give text, or a list of (text, confidence) with confidences from 0 to 1.")
    lengths = [len(text) for text, _ in hypotheses]
    if len(lengths) > MAX_HYPOTHESES or max(lengths, default=0) > MAX_CHARACTERS or sum(lengths) > MAX_IN_ALL:
        raise AskwiseError(
            f"A turn has at most {MAX_CHARACTERS} characters, or {MAX_HYPOTHESES} hypotheses with {MAX_IN_ALL} in all. "
            "Shorten it."
        )


def _is_hypothesis(each: object) -> bool:
    match each:
        case (str(), Real() as confidence):
            return 0 <= float(confidence) <= 1
        case (str(), None):
            return True
    return False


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
    listed = [(" ".join(texts), weakest), *sorted(runners, key=lambda each: -(each[1] or 0))]
    longest = min(max(len(text) for text, _ in listed), MAX_CHARACTERS) or 1
    return cleaned((text[:MAX_CHARACTERS], own) for text, own in listed[: min(MAX_READ, MAX_IN_ALL // longest)])


def read_result(text: str, result: Any) -> Heard:
    """A transcript, with the confidence and alternatives that its provider's raw result has, if any."""
    listed = cleaned(_alternatives(result))
    if listed and plain_words(listed[0][0]) == plain_words(text):
        return cleaned([(text, listed[0][1]), *listed[1:]])
    # The transcript is only a part of the result, or the provider gives no list.
    confidence = listed[0][1] if listed else _known(_field(result, "confidence"))
    return cleaned([(text, confidence or _weakest_word(result))])


def read_response(response: Any) -> Heard | None:
    """One turn from the JSON of Deepgram, Google, Azure or Twilio. None if it is none of theirs."""
    if (segments := _segments(response)) is None:
        return None
    heard = [each for each in map(cleaned, segments) if each]
    return joined(heard) if heard else []


def _segments(response: Any) -> list[list[tuple[Any, Any]]] | None:
    """Stretches of speech that follow each other, each with its alternatives."""
    if isinstance(response, list):  # the messages of a stream
        parts = [_segments(each) for each in response]
        return [each for part in parts for each in part or ()] if any(part is not None for part in parts) else None
    if not isinstance(response, dict):
        return None
    if "SpeechResult" in response:  # Twilio's fields are text
        confidence = re.fullmatch(r"[01](\.\d+)?", str(response.get("Confidence")))
        return [[(response["SpeechResult"], confidence and float(confidence[0]))]]
    if isinstance(results := response.get("results"), dict):  # Deepgram, for a recording
        return _segments(_list(results, "channels")[:1])
    if response.get("type") == "TurnInfo":  # Deepgram Flux, whose other events are guesses at a turn that goes on
        is_final = response.get("event") == "EndOfTurn"
        return [[(response.get("transcript"), _weakest_word(response))]] if is_final else []
    if "combinedPhrases" in response:  # Azure's fast transcription
        return [[(_field(e, "text"), _field(e, "confidence"))] for e in _of_first_channel(_list(response, "phrases"))]
    if isinstance(phrases := response.get("recognizedPhrases", results), list):  # Azure's batches, and Google
        return _segments(_of_first_channel(phrases)) or []
    if False in (response.get("is_final"), response.get("isFinal")) or response.get("stability"):
        return []
    if response.keys() & {"alternatives", "channel", "NBest", "nBest", "RecognitionStatus"}:
        return [_alternatives(response)]
    about = response.get("metadata", response)
    return [] if isinstance(about, dict) and about.keys() & _GOOGLE_WITHOUT_RESULTS else None


def _of_first_channel(phrases: list[Any]) -> list[Any]:
    channels = [[_field(each, name) for name in ("channel", "channelTag", "channel_tag")] for each in phrases]
    return [each for each, channel in zip(phrases, channels, strict=True) if channel == channels[0]]


def _weakest_word(result: Any) -> float | None:
    return min(filter(None, (_known(_field(word, "confidence")) for word in _list(result, "words"))), default=None)


def _alternatives(result: Any) -> list[tuple[Any, Any]]:
    if isinstance(detail := _field(_field(result, "result"), "json"), str):  # Azure's SDK
        try:
            result = json.loads(detail)
        except ValueError:
            return []
    for key, text, confidence in _LISTS:
        if listed := _list(_field(result, "channel"), key) or _list(result, key):
            return [(_field(each, text), _field(each, confidence)) for each in listed]
    return [(_field(result, "DisplayText"), None)]  # Azure's simple format


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _list(holder: Any, name: str) -> list[Any]:
    return [*value] if isinstance(value := _field(holder, name), Iterable) else []


def _known(confidence: Any) -> float | None:
    # Rounding can put a certain result a little above 1.
    return min(float(confidence), 1) if isinstance(confidence, Real) and 0 < float(confidence) < 1.01 else None
