"""What the model says of a turn. tools/model/businesses/README.md explains each label."""

BOUNDS = "<", "<=", ">", ">="
CHANGES = "+", "-"
ABOUT_A_SLOT = "wish", "refuse", "withdraw", "ask", *BOUNDS, *CHANGES
STANCES = "none", *ABOUT_A_SLOT, "note", "extra", "question"  # one for each token
POSITIONS = {"1": "1", "2": "2", "3": "3", "last": "-1"}  # as a label ends, and as a meaning has it
INTENTS = (  # any number for the turn
    *("yes", "no", "ok", "consent", "book", "move", "cancel", "new", "status", "human", "robot", "hello", "thanks"),
    *("bye", "wait", "repeat", "restart", "skip", "another", "help", "wrong", "chat", "foreign"),
    *(f"{kind}{position}" for kind in ("pick", "about") for position in POSITIONS),
)
SLOT_INTENTS = "request", "options", "any", "wrong", "more", "less", "most", "least"  # any number for each slot
