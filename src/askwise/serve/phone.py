"""What the two phone channels share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import anyio
from fastapi import HTTPException

from askwise.confirm import Hypotheses
from askwise.dialogue.keypad import wants_yes_or_no
from askwise.english.calls import CALL_AGAIN, GONE, MAX_SILENCES
from askwise.english.keypad import as_words
from askwise.english.speaking.sentences import PLAIN, Sentences
from askwise.serve.conversations import Conversations
from askwise.serve.faults import log, log_fault
from askwise.store.connections import writing_within
from askwise.store.records import Conversation
from askwise.util.completions import asking_within

WRITE_SECONDS, ANSWER_SECONDS = 3, 4.5  # a platform gives up after 15, and a caller sooner
MODEL_SECONDS = 2  # for a language model, which leaves a second in which to store the turn
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Prompt:
    text: str
    conversation: Conversation | None = None  # if the caller is to answer
    transfer: str | None = None  # a number to put them through to


def xml_text(text: str) -> str:
    """Without the characters that XML cannot hold even when they are escaped."""
    return _NOT_XML.sub(" ", text)


async def in_time(
    conversations: Conversations, answer: Callable[[], Prompt], render: Callable[[Prompt], bytes]
) -> bytes:
    """Whatever goes wrong, the caller soon hears of it, and is put through to a person if there is one."""
    with anyio.move_on_after(ANSWER_SECONDS) as wait, writing_within(WRITE_SECONDS), asking_within(MODEL_SECONDS):
        try:
            return await anyio.to_thread.run_sync(lambda: render(answer()), abandon_on_cancel=True)
        except Exception as error:
            log_fault(error)
    if wait.cancelled_caught:
        log.error("A call's turn took over %s seconds.", ANSWER_SECONDS)
    number = conversations.options.hand_off
    return render(Prompt(f"{PLAIN('fault')} {PLAIN('closing') if number else CALL_AGAIN}", transfer=number))


def opening(conversations: Conversations, conversation: Conversation) -> Prompt:
    return (
        Prompt(conversations.chat(conversation).greeting, conversation)
        if conversation.status == "open"
        else Prompt(GONE)
    )


def take_turn(
    conversations: Conversations, conversation: Conversation, heard: Hypotheses, keys: str, number: int
) -> Prompt:
    """Our prompt has put the turn's `number` into the address that the answer comes to. Key 1 is yes, and 2 no."""
    keys = keys and as_words(keys, wants_yes_or_no(conversations.chat(conversation).state))
    try:
        conversation, entry = conversations.reply(conversation, keys or heard, str(number))
    except HTTPException as refusal:
        if refusal.status_code != 410:
            raise
        return Prompt(GONE)
    assert entry.turn
    say = Sentences(conversations.served(conversation).agent.domain.spec.wording)
    latest = [] if entry.hypotheses else conversations.store.entries(conversation)[-MAX_SILENCES : entry.number]
    if len(latest) == MAX_SILENCES and not any(each.hypotheses for each in latest):
        conversations.end(conversation)
        return Prompt(say("silent"))
    if conversation.ending == "handed off" and entry.turn.done:
        return Prompt(entry.turn.text, transfer=conversations.options.hand_off)
    return Prompt(entry.turn.text, None if conversation.ending else conversation)


def confidence(text: str) -> float | None:
    """None if a platform's field holds no confidence."""
    try:
        return float(text) if 0 <= float(text) <= 1 else None
    except ValueError:
        return None
