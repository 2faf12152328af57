"""VoiceXML 2.1, with an SRGS grammar for each concept."""

import re
import string
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from fastapi.responses import Response
from lxml import etree
from lxml.builder import ElementMaker

from askwise.agent.rows import RowSource
from askwise.confirm.hypotheses import MAX_CHARACTERS
from askwise.dialogue.keypad import single_keys, wants_yes_or_no
from askwise.domain.open_types import OpenType
from askwise.domain.patterns import MAX_LENGTH
from askwise.english.calls import CALL_AGAIN, GONE, SPELL, UNANSWERED, asks_to_spell
from askwise.english.grammar import Grammar, dictated_words
from askwise.english.speaking.sentences import PLAIN
from askwise.serve.conversations import Conversations
from askwise.serve.messages import Name
from askwise.serve.phone import Prompt, confidence, in_time, opening, take_turn, xml_text
from askwise.store.records import Conversation
from askwise.util.errors import AskwiseError

N_BEST = 5
GRAMMAR_TYPE = "application/srgs+xml"
_VXML, _SRGS = "http://www.w3.org/2001/vxml", "http://www.w3.org/2001/06/grammar"
_ENGLISH = {"{http://www.w3.org/XML/1998/namespace}lang": "en-US"}
V, G = ElementMaker(namespace=_VXML, nsmap={None: _VXML}), ElementMaker(namespace=_SRGS, nsmap={None: _SRGS})
_RESULT_FIELDS = {"text": "interpretation", "confidence": "confidence"}
_SUBMITTED = ["event", "mode", *(f"{name}{rank}" for rank in range(N_BEST) for name in _RESULT_FIELDS)]


async def _fields(request: Request) -> dict[str, str]:
    return {name: str(value)[:MAX_CHARACTERS] for name, value in (await request.form(max_files=0)).items()}


def routes(conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/voicexml", tags=["VoiceXML"], default_response_class=Response)

    async def respond(answer: Callable[[], Prompt], request: Request) -> Response:
        render = partial(_document, conversations, f"{conversations.base_url(request)}/voicexml")
        return Response(await in_time(conversations, answer, render), media_type="application/voicexml+xml")

    def answer(id: str, turn: int, fields: dict[str, str]) -> Prompt:
        if not (conversation := conversations.store.conversation(id)) or conversation.channel != "voicexml":
            return Prompt(GONE)
        if fields.get("event") == "hangup":
            conversations.end(conversation)
            return Prompt("")
        heard = [
            (text, confidence(fields.get(f"confidence{rank}", "")))
            for rank in range(N_BEST)
            if (text := fields.get(f"text{rank}"))
        ]
        heard = heard or [("", 0.0)] * (fields.get("event") == "nomatch")
        keys = heard[0][0] if heard and fields.get("mode") == "dtmf" else ""
        return take_turn(conversations, conversation, heard, keys, turn)

    @router.get("")
    @router.post("")
    async def voicexml_call(request: Request, agent: str | None = None, label: Name | None = None) -> Response:
        """The first document of a call."""
        return await respond(
            lambda: opening(conversations, conversations.begin("voicexml", agent, label=label)), request
        )

    @router.post("/calls/{id}/{turn}")
    async def voicexml_turn(
        id: str, turn: Annotated[int, Path(ge=1)], request: Request, fields: Annotated[dict[str, str], Depends(_fields)]
    ) -> Response:
        """Takes what a document submits, and returns the next."""
        return await respond(partial(answer, id, turn, fields), request)

    @router.get("/grammars/{version}/{number}.grxml")
    def voicexml_grammar(version: str, number: Annotated[int, Path(ge=0)], table: str = "") -> Response:
        """The grammars of one version and one table never change, so a platform can compile each once."""
        try:
            served = conversations.registry.served(version)
            agent = RowSource(served.agent, table=served.table).latest(table)
            name = agent.grammars.names[number]
            type = agent.grammars.dictated(name)
            response = Response(
                _xml(_dictation(type) if type else _grammar(agent.grammars[name])), media_type=GRAMMAR_TYPE
            )
        except (AskwiseError, IndexError):
            raise HTTPException(404, "There is no such grammar. Use the addresses in the call's documents.") from None
        response.headers["Cache-Control"] = "max-age=86400"
        return response

    return router


def _xml(root: Any) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def _document(conversations: Conversations, base: str, prompt: Prompt) -> bytes:
    said = [V.prompt(xml_text(prompt.text))] if prompt.text else []
    if prompt.conversation:
        body = _question(conversations, prompt.conversation, prompt.text, said, base)
    elif prompt.transfer:
        body = [V.form(_transfer(said, prompt.transfer))]
    else:
        body = [V.form(V.block(*said, V.exit()))]
    return _xml(V.vxml(_ENGLISH, *body, version="2.1"))


def _transfer(said: list[Any], number: str) -> Any:
    """A consultation comes back only if it fails: filled if nobody answers, and otherwise with an error."""
    failed = V.filled(V.prompt(UNANSWERED), V.exit()), V.catch(V.prompt(UNANSWERED), V.exit(), event="error")
    return V.transfer(*said, *failed, name="person", dest=f"tel:{number}", type="consultation", connecttimeout="30s")


def _question(
    conversations: Conversations, conversation: Conversation, prompt_text: str, said: list[Any], base: str
) -> list[Any]:
    def submit(event: str) -> list[Any]:
        address = f"{base}/calls/{conversation.id}/{conversation.turns + 1}"
        return [
            V.assign(name="event", expr=f"'{event}'"),
            V.submit(next=address, method="post", namelist=" ".join(_SUBMITTED)),
        ]

    chat = conversations.chat(conversation)
    state, grammars, type = chat.state, chat.agent.grammars, chat.agent.grammars.dictated(chat.state.prompted)
    table = "" if chat.agent is conversations.served(conversation).agent else f"?table={chat.agent.domain.data_hash}"
    for each in said if wants_yes_or_no(state) else ():
        each.set("bargein", "false")  # which also drops the keys that are pressed meanwhile
    expected, results = grammars.expected(state), "application.lastresult$"
    listening = [
        V.grammar(src=f"{base}/grammars/{conversation.version}/{number}.grxml{table}", type=GRAMMAR_TYPE)
        for number in map(grammars.names.index, expected)
    ]
    if count := single_keys(state):
        listening.append(_keys(V("one-of", *(V.item(str(key)) for key in range(1, count + 1)))))
    elif type and type.name in ("phone", "code"):
        listening.append(_keys(V.item(V("one-of", *map(V.item, string.digits)), repeat=f"1-{MAX_LENGTH}")))
    elif type and not asks_to_spell(prompt_text):  # there is no grammar of all names
        said = [*said, V.prompt(SPELL)]
    copied = [
        V.assign(name=f"{name}{rank}", expr=f"{results}.length > {rank} ? {results}[{rank}].{field} : ''")
        for rank in range(N_BEST)
        for name, field in _RESULT_FIELDS.items()
    ]
    filled = V.filled(V.assign(name="mode", expr=f"{results}.inputmode"), *copied, *submit("filled"))
    missed = V.noinput(*submit("noinput")), V.nomatch(*submit("nomatch"))
    return [
        V.property(name="maxnbest", value=str(N_BEST)),
        V.property(name="confidencelevel", value="0.05"),  # by default, results under 0.5 would never reach the policy
        *(V.var(name=name, expr="''") for name in _SUBMITTED),
        V.catch(*submit("hangup"), event="connection.disconnect.hangup"),
        V.catch(
            V.prompt(f"{PLAIN('fault')} {CALL_AGAIN}"), V.exit(), event="error"
        ),  # as when the server cannot be reached
        V.form(V.field(*said, *listening, *missed, filled, name="answer")),
    ]


def _keys(rule: Any) -> Any:
    return V.grammar(V.rule(rule, id="keys"), mode="dtmf", root="keys", version="1.0")


def _dictation(type: OpenType) -> Any:
    """It has no tags, so its result is the words that were said."""
    run = G.item(G("one-of", *map(G.item, dictated_words(type))), repeat="1-")
    return G.grammar(_ENGLISH, G.rule(run, id="main", scope="public"), version="1.0", mode="voice", root="main")


def _grammar(grammar: Grammar) -> Any:
    spoken = ((" ".join(re.sub(r"[^\w']|_", " ", phrase).split()), text) for phrase, text in grammar.items())
    items = [G.item(words, G.tag(xml_text(text))) for words, text in spoken if words]
    rule = G.rule(G("one-of", *items) if items else G.ruleref(special="VOID"), id="main", scope="public")
    return G.grammar(_ENGLISH, {"tag-format": "semantics/1.0-literals"}, rule, version="1.0", mode="voice", root="main")
