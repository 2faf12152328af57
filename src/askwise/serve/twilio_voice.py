"""Twilio's voice webhooks."""

import os
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import Response
from twilio.request_validator import RequestValidator, get_signature_algorithm
from twilio.twiml.voice_response import VoiceResponse

from askwise.confirm.hypotheses import MAX_CHARACTERS
from askwise.dialogue.keypad import wants_yes_or_no
from askwise.domain.open_types import OpenType
from askwise.english.calls import GONE, UNANSWERED
from askwise.serve.conversations import Conversations
from askwise.serve.phone import Prompt, confidence, in_time, opening, take_turn, xml_text
from askwise.store.records import Conversation

SECRET_VARIABLE = "TWILIO_AUTH_TOKEN"
MAX_HINTS = 500  # Twilio's limit
# Class tokens are Google's, so they need its model. With a model, the pause that ends a turn has to be in seconds.
DICTATION_MODEL, DICTATION_PAUSE = "googlev2_telephony", 2
# What `From` has for a hidden number, spelled on a keypad: ANONYMOUS, RESTRICTED, BLOCKED, UNKNOWN and UNAVAILABLE.
_WITHHELD = "+266696687", "+7378742833", "+2562533", "+8656696", "+86282452253"
_OVER = ("completed", "busy", "failed", "no-answer", "canceled")


def routes(conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/twilio", tags=["Twilio"], default_response_class=Response)
    secret = os.environ.get(SECRET_VARIABLE, "").strip()

    async def signed(request: Request) -> dict[str, str]:
        """The call's fields, if Twilio has signed them for the address that it knows us by."""
        if not secret:
            raise HTTPException(403, f"Twilio's signature cannot be checked. Start the server with {SECRET_VARIABLE}.")
        form, headers, query = await request.form(max_files=0), request.headers, request.url.query
        url = f"{conversations.base_url(request)}{request.scope['path']}{'?' * bool(query)}{query}"
        algorithm = get_signature_algorithm(headers.get("X-Twilio-Webhooks-Signature-Settings"))
        try:
            valid = RequestValidator(secret).validate(url, form, headers.get("X-Twilio-Signature", ""), algorithm)
        except ValueError:  # the Host header is no address
            valid = False
        if not valid:
            raise HTTPException(403, f"The signature is wrong. Check {SECRET_VARIABLE} and --public-url.")
        if not form.get("CallSid"):
            raise HTTPException(422, "CallSid is missing. Use this address for voice calls only.")
        return {name: str(value) for name, value in form.items()}

    def hang_up(conversation: Conversation | None, fields: dict[str, str]) -> bool:
        if (over := fields.get("CallStatus") in _OVER) and conversation:
            conversations.end(conversation)
        return over

    def answer(fields: dict[str, str], turn: int | None, agent: str | None) -> Prompt:
        call = fields["CallSid"]
        conversation = conversations.store.latest("twilio", call)
        if hang_up(conversation, fields) or (turn and not conversation):
            return Prompt(GONE)
        if not (turn and conversation):
            number = fields.get("To" if fields.get("Direction", "").startswith("outbound") else "From", "")
            source = number if number.startswith("+") and number not in _WITHHELD else None
            return opening(
                conversations, conversation or conversations.begin("twilio", agent, call, label=call, source=source)
            )
        text = fields.get("SpeechResult", "")[:MAX_CHARACTERS]
        heard = [(text, confidence(fields.get("Confidence", "")) or None)] if text else []  # Twilio sends 0 for none
        return take_turn(conversations, conversation, heard, fields.get("Digits", "")[:MAX_CHARACTERS], turn)

    @router.post("/voice")
    async def twilio_voice(
        request: Request,
        fields: Annotated[dict[str, str], Depends(signed)],
        turn: Annotated[int | None, Query(ge=1)] = None,
        agent: str | None = None,
    ) -> Response:
        """The webhook for an incoming call, and for each answer in it."""
        render = partial(_twiml, conversations, conversations.base_url(request))
        return Response(
            await in_time(conversations, partial(answer, fields, turn, agent), render), media_type="text/xml"
        )

    @router.post("/dialled")
    async def twilio_dialled(request: Request, fields: Annotated[dict[str, str], Depends(signed)]) -> Response:
        """Tells how a hand-off has ended."""
        prompt = Prompt("" if fields.get("DialCallStatus") in ("completed", "answered") else UNANSWERED)
        return Response(_twiml(conversations, conversations.base_url(request), prompt), media_type="text/xml")

    @router.post("/status", status_code=204)
    def twilio_status(fields: Annotated[dict[str, str], Depends(signed)]) -> None:
        """The status callback, which tells of a hang-up."""
        hang_up(conversations.store.latest("twilio", fields["CallSid"]), fields)

    return router


def _twiml(conversations: Conversations, base: str, prompt: Prompt) -> bytes:
    response, text = VoiceResponse(), xml_text(prompt.text)
    if conversation := prompt.conversation:
        chat = conversations.chat(conversation)
        class_tokens = _class_tokens(chat.agent.grammars.dictated(chat.state.prompted))
        if must_be_heard := wants_yes_or_no(chat.state):
            response.say(text)  # before the <Gather>, where neither a key nor a word can interrupt it
        gather = response.gather(
            input="speech dtmf",
            action=f"{base}/twilio/voice?turn={conversation.turns + 1}",
            method="POST",
            action_on_empty_result=True,
            speech_model=DICTATION_MODEL if class_tokens else None,
            speech_timeout=DICTATION_PAUSE if class_tokens else "auto",
            num_digits=chat.keys,
            profanity_filter=False,  # it would blank out parts of names
            hints=",".join([*class_tokens, *(xml_text(each).replace(",", "") for each in chat.hints(MAX_HINTS - 1))]),
        )
        if not must_be_heard:
            gather.say(text)
    else:
        if text:
            response.say(text)
        if prompt.transfer:
            response.dial(prompt.transfer, action=f"{base}/twilio/dialled", method="POST")
        else:
            response.hangup()
    return str(response).encode()


def _class_tokens(type: OpenType | None) -> list[str]:
    """There is a hint for a string of digits, and one for letters and digits."""
    if type and type.name in ("phone", "code"):
        return ["$OOV_CLASS_ALPHANUMERIC_SEQUENCE" if type.has_letters else "$OOV_CLASS_DIGIT_SEQUENCE"]
    return []
