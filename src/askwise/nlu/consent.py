"""Whether a turn agrees to a read-back: it holds only agreement, courtesy and values, and then perhaps a question."""

import re

from askwise.nlu.spotting import Spotted, covered
from askwise.nlu.words import ENGLISH, listed

_LISTS = ENGLISH["consent"]
_PARTS = {phrase: part for part in ("beside", "parting", "mild", "agreeing") for phrase in listed(_LISTS[part])}
_LONGEST = max(map(len, _PARTS))
_RESERVATIONS = {word for (word,) in listed(_LISTS["reservations"])}
_QUESTION = re.compile(
    r"(?:what|whats|which|where|wheres|when|who|how|is|are|does|do|will|tell me"
    r"|(?:can|could) (?:you (?:tell|give|send)|i (?:have|get) the)) \w"
)


def is_consent(spotted: Spotted, to_cancel: bool = False) -> bool:
    """Values are passed over here. It is for the step to see that they change nothing.

    A mild word is enough by itself, but "ok, bye" and "ok, how much is it?" are no more than an acknowledgement.
    """
    clear = [each for each in spotted.mentions if any(len(reading.values) == 1 for reading in each.readings)]
    named = covered(clear) | covered(cue for cue in spotted.cues if any(each.end == cue.start for each in clear))
    words, at, found = tuple(spotted.words), 0, set[str]()
    while at < len(words):
        phrase = next((words[at:end] for end in range(at + _LONGEST, at, -1) if words[at:end] in _PARTS), ())
        if to_cancel and words[at] in ("cancel", "book"):
            found.add("agreeing" if words[at] == "cancel" else "keeping")
        elif phrase:
            found.add(_PARTS[phrase])
        elif at not in named and words[at] not in ".,!":
            break
        at += len(phrase) or 1
    if "keeping" in found:
        return False
    if rest := words[at:]:
        return "agreeing" in found and bool(_QUESTION.match(" ".join(rest))) and _RESERVATIONS.isdisjoint(rest)
    return "agreeing" in found or ("mild" in found and "parting" not in found)
