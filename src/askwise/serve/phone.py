"""What the two phone channels share."""

import re
from dataclasses import dataclass

from fastapi import HTTPException

from askwise.dialogue.confirmation import verified
from askwise.nlu.hypotheses import Hypotheses
from askwise.serve.desk import Desk
from askwise.store.records import Conversation

GONE = "Sorry, this call has ended. Please call again."
NOBODY = "Sorry, I cannot sort this out. Goodbye."  # for a hand-off, if there is nobody to pass the caller on to
SILENT, MAX_SILENCES = "I cannot hear you. Goodbye.", 3  # in a row
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Prompt:
    text: str
    conversation: Conversation | None = None  # if the caller is to answer
    transfer: str | None = None  # a number to put them through to


def xml_text(text: str) -> str:
    """Without the characters that XML cannot hold even when they are escaped."""
    return _NOT_XML.sub(" ", text)


def opening(desk: Desk, conversation: Conversation) -> Prompt:
    return Prompt(desk.chat(conversation).greeting, conversation) if conversation.status == "open" else Prompt(GONE)


def take_turn(desk: Desk, conversation: Conversation, heard: Hypotheses, keys: str, number: int) -> Prompt:
    """Our prompt has put the turn's `number` into the address that the answer comes to. On a verify, 1 is yes."""
    if keys and is_verifying(desk, conversation):
        keys = {"1": "yes", "2": "no"}.get(keys, keys)
    try:
        conversation, entry = desk.reply(conversation, keys or heard, str(number))
    except HTTPException as refusal:
        if refusal.status_code != 410:
            raise
        return Prompt(GONE)
    assert entry.turn
    latest = [] if entry.hypotheses else desk.store.entries(conversation)[-MAX_SILENCES : entry.number]
    if len(latest) == MAX_SILENCES and not any(each.hypotheses for each in latest):
        desk.end(conversation)
        return Prompt(SILENT)
    if conversation.ending == "handed off" and entry.turn.done:
        return Prompt(entry.turn.text if desk.options.hand_off else NOBODY, transfer=desk.options.hand_off)
    return Prompt(entry.turn.text, None if conversation.ending else conversation)


def is_verifying(desk: Desk, conversation: Conversation) -> bool:
    return verified(desk.chat(conversation).state.agent_act) is not None


def confidence(text: str) -> float | None:
    """None if a platform's field holds no confidence. Some send 0 for that."""
    try:
        return float(text) if 0 < float(text) <= 1 else None
    except ValueError:
        return None
