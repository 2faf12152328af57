"""The meanings that a language model may propose, in the words that it is told them in."""

OF_VALUES = {
    "inform": "wants this value for the slot, also by asking if it can be had. The value <any> means no preference",
    "refuse": "does not want this value",
    "check": "asks whether the offer has this value",
}
OF_SLOTS = {
    "request": "asks what the offer has for the slot",
    "help": "asks which values the slot can have or, with no slot, what to do",
    "revise": "wants more or later (relation >) or less or earlier (<) than the offer, and gives no amount",
    "order": "wants or asks for the highest or latest (relation >) or the lowest or earliest (<)",
    "wrong": "says that the slot is wrong or, with no slot, that something is, and gives no new value",
    "unsure": "may have meant the value that you give for this slot otherwise, so the agent should check it",
    "same": "wants the slot as in an earlier booking or task, as by: there, the same day",
    "during": "wants the slot's day to fall within an earlier stay",
}
OF_POSITIONS = {
    "choose": "takes one of the things just listed, by position or description. The value is 1, 2, 3, or -1 (last)",
    "about": "asks about one of them. The value is its position. Add a request for what is asked",
    "faq": "asks something that an entry of the faq answers. The value is the entry's number",
}
OF_WORDS = {
    "question": "asks something that neither a slot nor the faq answers. The value is the caller's own words for it",
    "note": "tells the staff something that they must know or arrange, such as an allergy, and that no slot holds. "
    "A story or a reason is no note. The value is the caller's own words for it",
    "unused": "sets a condition on the search that no slot can hold. The value is the caller's own words for it",
    "reference": "gives the reference of an earlier booking. The value is the caller's own words for it",
    "zone": "names a time zone, or asks about it. The value is the caller's own words for it",
}
PLAIN = {
    "yes": "says yes",
    "no": "says no",
    "consent": "agrees to the booking or cancellation that was just read back, with no condition, doubt or change",
    "book": "asks to make a booking",
    "another": "wants other offers",
    "skip": "says never mind",
    "stop": "calls off what is being arranged and is not booked yet",
    "cancel": "wants to cancel a booking that exists, from this call or an earlier one",
    "move": "wants to change a booking that exists, or to cancel it and book another time. Inform only the new values",
    "new": "wants a second booking beside one that was made in this call",
    "status": "asks what is booked",
    "wait": "asks for a moment",
    "repeat": "wants to hear it again",
    "restart": "wants to start over",
    "human": "wants to be put through to a person",
    "robot": "asks whether this is a person or a machine",
    "hello": "greets, or makes small talk",
    "thanks": "thanks",
    "bye": "ends the call",
}
ALL = OF_VALUES | OF_SLOTS | OF_POSITIONS | OF_WORDS | PLAIN
RELATIONS = "=", "or", "<", "<=", ">", ">="
MAX_MEANINGS = 12
