"""Nine conversations with two `clinic` agents, `old` and `new`, whose figures are easy to work out by hand."""

from callers import OPERATOR


def chat(server, *texts, end=None, **beginning):
    """Returns its id, and the last answer."""
    id = server.post("conversations", **beginning)["id"]
    answers = [server.post(f"conversations/{id}/turns", text=text) for text in texts]
    if end is not None:
        server.post(f"conversations/{id}/end", **end)
    return id, answers[-1]


def hold_conversations(server):
    """Returns their ids by name. Of the seven with `old` that are over, four come to a read-back and one stands."""
    details, old, ids = ("Jane Doe", "yes", "415 555 2671", "yes"), {"agent": "old", "end": {}}, {}
    corrected = "Joe Doe", "no", "Zoë Lee", *details[1:]
    ids["stands"], _ = chat(server, "Tuesday at 9 am with Dr Amari", *corrected, "yes", "goodbye", **old)
    ids["operator cancels"], booked = chat(server, "Wednesday at 10 am with Dr Chen", *details, "yes", **old)
    server.client.delete(f"/api/operator/bookings/{booked['result']['reference']}", headers=OPERATOR).raise_for_status()
    slot = "Tuesday at 10 am with Dr Amari"
    ids["cancels"], _ = chat(server, slot, *details, "yes", "please cancel it", "yes", "goodbye", **old)
    ids["refuses"], _ = chat(server, slot, *details, "no", **old)
    ids["lost"], _ = chat(server, "hello", "Blah wibble!", label="participant-no-16", **old)
    ids["lost again"], _ = chat(server, "hello", "blah  wibble", **old)
    ids["sunday"], _ = chat(server, "hello", "Sunday", **old)
    against_its_card = {"success": False, "goal": {"constraints": {"date": "Tuesday", "doctor": "Dr Brook"}}}
    ids["wrong doctor"], _ = chat(server, "Tuesday at 10 am", "any", *details, "yes", agent="new", end=against_its_card)
    for message in "hello", "blah wibble":
        server.client.post("/webhooks/rest/webhook?agent=old", json={"sender": "+15550100", "message": message})
    return ids | {"widget": server.get("operator/conversations")[0]["id"]}
