"""The everyday words around a value, and the yes or no among them. A Confirmer has no other understanding."""

import re

from askwise.domain.symbols import NO, YES, plain_words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ANSWER_WORDS = {YES: "yes", NO: "no"}
YESES = _set("yes yeah yep yup yea aye correct right exactly perfect absolutely affirmative indeed ok okay sure")
YESES |= _set("mhm mhmm mmhmm")
_AGREEMENT = re.compile(
    r"^it is$|uh huh|mm hmm|got it|spot on|(sounds|looks|all|thats|that is) (good|great|fine|it|me|the one)"
)
_BESIDE_A_YES = _set(
    "it its is thats that the my me name number address email code please thanks thank uh um mm hmm sir maam"
)
_APPROVALS = _set("good great fine lovely sounds looks all one got you spot on huh very much quite")
NOES = _set("no nope nah not wrong incorrect isnt negative mistake")
FILLERS = _set("uh um er erm ah hmm well then and dash hyphen slash space dot point")  # which do not end a dictation
GLUE = FILLERS | YESES | _set(
    "a an the it its is thats that this my our me i im id ill be would should so oh please thanks thank you no nope "
    "sorry said mean meant actually in on at for to like want think say lets make rest with by hi hello just"
)  # fmt: skip
COMMON = GLUE | NOES | _APPROVALS | _set(
    "am are was were been do does did dont doesnt didnt have has had havent can cant could cannot wont we us they them "
    "he she his her your yours their there here what whats why who when where which how if but or of from as up out "
    "about again any some none nothing never mind need needs know give tell ask get go let see try use put rather "
    "prefer now later earlier cheaper today tomorrow tonight instead change cancel stop help operator agent human "
    "person bye goodbye repeat pardon wait hold hang moment second minute sec skip start over restart book booking "
    "name surname number phone email mail address code order reference spelled spelt spell called under without "
    "first last letter letters digit digits cheers alright hey too also really maybe idea remember people tickets "
    "calling speaking watching needed going sir maam monday tuesday wednesday thursday friday saturday sunday"
)  # fmt: skip


def answer_in(text: str) -> str | None:
    """NO if a text has a word of denial, and YES only if it has nothing but agreement."""
    if text in (YES, NO):
        return text
    words = plain_words(re.sub(r"(?i)\bno (problem|worries)\b|\b(not sure|no idea)\b.*", "", text))
    if not NOES.isdisjoint(words):
        return NO
    agrees = not YESES.isdisjoint(words) or _AGREEMENT.search(" ".join(words))
    is_question = "?" in text or words[:1] == ["is"]
    return YES if agrees and {*words} <= YESES | _APPROVALS | _BESIDE_A_YES and not is_question else None
