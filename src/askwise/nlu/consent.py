"""Whether a turn agrees to a read-back: it holds only agreement, courtesy and values, and then perhaps a question."""

import re

from askwise.nlu.spotting import Spotted, covered
from askwise.nlu.words import ENGLISH, listed

_LISTS = ENGLISH["consent"]
_PARTS = {phrase: part for part in _LISTS if part != "reservations" for phrase in listed(_LISTS[part])}
_LONGEST = max(map(len, _PARTS))
_RESERVATIONS = {word for (word,) in listed(_LISTS["reservations"])}
_QUESTION = re.compile(
    r"(?:what|whats|which|where|wheres|who|how|tell me|when (?:is|does|do|will|should)|do (?:you|i|we|they)"
    r"|(?:is|are|does|will) (?:it|that|this|there|they|the|you|i|we)"
    r"|(?:can|could) (?:you (?:tell|give|send)|i (?:have|get) the)) \w"
)


def is_consent(spotted: Spotted, to_cancel: bool = False) -> bool:
    """Values are passed over here. It is for the step to see that they change nothing.

    A mild word is enough by itself, but "ok, bye" and "ok, how much is it?" are no more than an acknowledgement.
    Praise is mild too, except that "it's fine" is no wish to cancel.
    """
    clear = [each for each in spotted.mentions if any(len(reading.values) == 1 for reading in each.readings)]
    named = covered(clear) | covered(cue for cue in spotted.cues if any(each.end == cue.start for each in clear))
    words, at, found = tuple(spotted.words), 0, set[str]()
    while at < len(words):
        phrase = next((words[at:end] for end in range(at + _LONGEST, at, -1) if words[at:end] in _PARTS), ())
        if phrase:
            found.add(_PARTS[phrase])
        elif at not in named and words[at] not in ".,!;:-":
            break
        at += len(phrase) or 1
    if found & ({"taking"} if to_cancel else {"cancelling", "standing"}):
        return False
    is_plain = bool(found & {"agreeing", "cancelling" if to_cancel else "taking"})
    is_mild = "mild" in found or ("praising" in found and not to_cancel)
    if rest := words[at:]:
        return is_plain and bool(_QUESTION.match(" ".join(rest))) and _RESERVATIONS.isdisjoint(rest)
    return is_plain or (is_mild and found.isdisjoint(("parting", "standing")))
