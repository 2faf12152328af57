"""The meanings that a language model may propose, in the words that it is told them in."""

OF_VALUES = {
    "inform": "wants this value for the slot. The value <any> means no preference",
    "refuse": "does not want this value",
    "check": "asks whether the offer has this value",
}
OF_SLOTS = {
    "request": "asks what the offer has for the slot",
    "help": "asks which values the slot can have or, with no slot, what to do",
    "revise": "wants more or later (relation >) or less or earlier (<) than the offer",
    "order": "wants the highest or latest (relation >) or the lowest or earliest (<)",
    "wrong": "says that the slot is wrong or, with no slot, that something is",
    "same": "wants the slot as in an earlier booking or task, as by: there, the same day",
    "during": "wants the slot's day to fall within an earlier stay",
}
OF_POSITIONS = {
    "choose": "takes one of the things just listed. The value is its position: 1, 2, 3, or -1 for the last",
    "about": "asks about one of them. The value is its position",
}
OF_WORDS = {
    "unused": "wishes for something that no slot can hold. The value is the caller's own words for it",
    "zone": "names a time zone, or asks about it. The value is the caller's own words for it",
}
PLAIN = {
    "yes": "says yes",
    "no": "says no",
    "consent": "agrees to the booking or cancellation that was just read back, with no condition, doubt or change",
    "book": "asks to book",
    "another": "wants other offers",
    "skip": "says never mind",
    "cancel": "wants to cancel",
    "status": "asks what is booked",
    "question": "asks something that no slot answers",
    "wait": "asks for a moment",
    "repeat": "wants to hear it again",
    "restart": "wants to start over",
    "human": "wants to talk to a person",
    "hello": "greets",
    "thanks": "thanks",
    "bye": "says goodbye",
}
ALL = OF_VALUES | OF_SLOTS | OF_POSITIONS | OF_WORDS | PLAIN
RELATIONS = "=", "or", "<", "<=", ">", ">="
MAX_MEANINGS = 12
