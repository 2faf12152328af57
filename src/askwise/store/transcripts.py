"""Stored chats as transcripts, which learners, `fit` and the operator's measures all read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from pydantic import TypeAdapter

from askwise.dialogue.acts import Act, Action
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Exchange, Origin, Reply, Transcript
from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.domain.goals import Goal
from askwise.domain.load import load_domain
from askwise.domain.symbols import ANY, SPECIAL_VALUES
from askwise.store.database import Store
from askwise.store.records import Conversation, Entry

_STATE = TypeAdapter(DialogueState)


def stored_domains(store: Store) -> Callable[[str], Domain]:
    """Gives the domain of an agent's version."""

    @lru_cache(8)
    def domain_of(version: str) -> Domain:
        with store.unpacked(version) as folder:
            return load_domain(next(folder.glob(f"*/{DOMAIN_FILE}")))

    return domain_of


def stored_transcripts(store: Store) -> Iterator[tuple[Conversation, Domain, Transcript]]:
    domain_of = stored_domains(store)
    for conversation, entries in store.everything():
        if conversation.channel != "confirmer":
            domain = domain_of(conversation.version)
            yield conversation, domain, to_transcript(conversation, entries, domain)


def _verdict(conversation: Conversation) -> bool | None:
    """The user's if they gave one, or else whether the chat closed with a result. To walk away is not to fail."""
    if conversation.success is not None or conversation.ending not in ("closed", "handed off"):
        return conversation.success
    return bool(conversation.result)


def to_transcript(conversation: Conversation, entries: list[Entry], domain: Domain) -> Transcript:
    """As in a simulated dialogue, the last reply is a `closing`, and nothing follows a goodbye."""
    state = _STATE.validate_python(conversation.snapshot["state"])
    goal, rewards = conversation.goal or _accepted_goal(domain, state, entries), domain.spec.simulation.rewards
    replies, prompts, reprompts = list[Reply](), list[tuple[Action, Act]](), list[str]()
    for entry in entries:
        assert entry.turn
        heard = entry.turn.heard
        if not entry.turn.act or not entry.turn.action:
            reprompts.append(entry.text or "")
            continue
        meant = {role: goal.constraints.get(role, ANY) for role in heard.inform if role in domain.roles}
        scored = all(confidence is not None for _, confidence in entry.hypotheses)
        replies.append(Reply(Act(heard.type, meant, heard.request), heard, entry.text, tuple(reprompts), scored))
        reprompts = []
        if heard.type == "closing" and prompts:
            break
        prompts.append((entry.turn.action, entry.turn.act))
    else:
        replies.append(Reply(Act("closing"), Act("closing"), reprompts=tuple(reprompts)))
    exchanges = [
        Exchange(action, act, reply, rewards.exchange * (1 + len(reply.reprompts)))
        for (action, act), reply in zip(prompts, replies[1:], strict=True)
    ]
    if (success := _verdict(conversation)) is not None and exchanges:
        final = rewards.success if success else rewards.failure
        exchanges[-1] = replace(exchanges[-1], reward=exchanges[-1].reward - rewards.exchange + final)
    concepts = {role: concept for role, concept in domain.concept_of.items() if role != concept}
    about = conversation.channel, conversation.agent, conversation.version, conversation.began, conversation.label
    given = conversation.success is not None, any(entry.spoken for entry in entries), conversation.goal is not None
    origin = Origin(conversation.id, *about, *given)
    return Transcript(goal, replies[0], exchanges, state, success, concepts, origin)


def _accepted_goal(domain: Domain, state: DialogueState, entries: list[Entry]) -> Goal:
    """The values that stood in the end, and what else the user asked about."""
    heard = [entry.turn.heard for entry in entries if entry.turn]
    given = {domain.concept_of.get(slot, slot) for act in heard for slot in act.inform}
    constraints = {
        role: value
        for role in domain.graph.plan(state.known, state.evidence).roles
        if (value := state.known.get(role, ANY)) not in SPECIAL_VALUES and domain.concept_of[role] in given
    }
    asked = dict.fromkeys(slot for act in heard for slot in act.request)
    return Goal(constraints, tuple(slot for slot in asked if slot in domain.answerable and slot not in constraints))
