"""Whether a turn agrees to a real booking. Nothing may be in it but agreement, courtesy and the offer's own values."""

from askwise.nlu.spotting import Spotted, covered
from askwise.nlu.words import ENGLISH, listed

_AGREEING, _BESIDE = (
    sorted(listed(ENGLISH["consent"][part]), key=len, reverse=True) for part in ("agreeing", "beside")
)


def is_consent(spotted: Spotted) -> bool:
    """Values are passed over here. It is for the caller to see that they change nothing."""
    clear = [each for each in spotted.mentions if any(len(reading.values) == 1 for reading in each.readings)]
    named = covered(clear) | covered(cue for cue in spotted.cues if any(each.end == cue.start for each in clear))
    words, at, agreed = tuple(spotted.words), 0, False
    while at < len(words):
        agreeing, beside = (
            next((p for p in each if words[at : at + len(p)] == p), ()) for each in (_AGREEING, _BESIDE)
        )
        if not (agreeing or beside or at in named or words[at] in ".,!"):
            return False
        agreed |= len(agreeing) > len(beside) or 0 < len(agreeing) == len(beside)
        at += max(len(agreeing), len(beside), 1)
    return agreed
