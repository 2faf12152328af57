"""The everyday words that callers put around a value, and that are no value themselves."""

from askwise.english.answers import NO_WORDS, OK_WORDS, YES_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HESITATIONS = _set("uh um er erm ah hmm well then and dash hyphen slash space dot point")  # which end no dictation
GLUE = HESITATIONS | YES_WORDS | _set(
    "a an the it its is thats that this my our me i im id ill be would should so oh please thanks thank you no nope "
    "sorry said mean meant actually in on at for to like want think say lets make rest with by hi hello just perfect"
)  # fmt: skip
AROUND_A_VALUE = GLUE | _set("go going need take try from we us of people one city")  # of a list
COMMON = GLUE | NO_WORDS | OK_WORDS | _set(
    "am are was were been do does did dont doesnt didnt have has had havent can cant could cannot wont we us they them "
    "he she his her your yours their there here what whats why who when where which how if but or of from as up out "
    "about again any some none nothing never mind need needs know give tell ask get go let see try use put rather "
    "prefer now later earlier cheaper today tomorrow tonight instead change cancel stop help operator agent human "
    "person bye goodbye repeat pardon wait hold hang moment second minute sec skip start over restart book booking "
    "name surname number phone email mail address code order reference spelled spelt spell called under without "
    "first last letter letters digit digits cheers hey too also really maybe idea remember people tickets "
    "calling speaking watching needed going sir maam monday tuesday wednesday thursday friday saturday sunday "
    "sounds looks all one got spot huh very much quite"
)  # fmt: skip
