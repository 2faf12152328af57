"""Confirmer as a tool in the loop of an LLM-driven voice agent. It runs offline: `python examples/agent_tool.py`.

`scripted_model` stands where your language model goes. It sees the messages, and either calls the tool or speaks.
"""

import json

import askwise

# What you would pass to the model as its tool definition.
TOOL = {
    "name": "settle_value",
    "description": "Call this after each caller turn about a value. Do what `action` says: ask again, read the "
    "value back (verify), use it (submit), or pass the call on (give_up).",
    "parameters": {"type": "object", "properties": {"concept": {"type": "string"}}, "required": ["concept"]},
}

TOWNS = ["Moena", "Molveno", "Trento"]

# What the recogniser makes of a caller who wants Molveno.
RECOGNISED = [[("Moena", 0.85), ("Molveno", 0.1)], [("no", 0.9)], [("Molveno", 0.86)], [("yes", 0.93)]]


def settle_value(confirmer, session, nbest, concept):
    """Confidences come straight from the recogniser, and never pass through the model."""
    slot = confirmer.restore(json.loads(session[concept])) if concept in session else confirmer.start(concept, TOWNS)
    slot.hear(nbest)
    session[concept] = json.dumps(slot.state())  # any store will do
    decision = slot.decide()
    return {"action": decision.action, "value": decision.value, "reason": decision.reason}


def scripted_model(messages):
    last = messages[-1]
    if last["role"] == "user":
        return {"role": "assistant", "tool": TOOL["name"], "arguments": {"concept": "location"}}
    result = json.loads(last["content"])
    lines = {"ask": "Sorry, which town?", "verify": "{value}, is that right?", "submit": "Looking in {value}."}
    text = lines.get(result["action"], "I will pass you on to a colleague.").format(value=result["value"])
    return {"role": "assistant", "content": text, "done": result["action"] in ("submit", "give_up")}


def call(confirmer):
    messages, session = [{"role": "assistant", "content": "In which town?"}], {}
    for nbest in RECOGNISED:
        messages.append({"role": "user", "content": nbest[0][0]})
        while "tool" in (message := scripted_model(messages)):
            result = settle_value(confirmer, session, nbest, **message["arguments"])
            messages += [message, {"role": "tool", "content": json.dumps(result)}]
        messages.append(message)
        if message["done"]:
            break
    return messages


if __name__ == "__main__":
    for message in call(askwise.Confirmer.default()):  # or, once you have fitted one, Confirmer.load("policy")
        if "content" in message:
            print(f"{message['role']:10}{message['content']}")
