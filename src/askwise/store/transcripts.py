"""Stored chats as transcripts, which learners, `fit` and the operator's measures all read."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.agent_acts import as_spoken
from askwise.dialogue.hindsight import accepted_goal, with_likely_words
from askwise.dialogue.lengths import exchange_reward
from askwise.dialogue.transcript import Exchange, Origin, Reply, Transcript
from askwise.dialogue.turn import Turn
from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.store.database import Store
from askwise.store.records import Conversation, Entry
from askwise.store.snapshots import read_snapshot
from askwise.tables.load import load_saved_domain
from askwise.upgrades.dialogues import give_acts_options

_SILENCE = Act("not_sure", others=(Meaning("silence"),))


def stored_domain(store: Store, version: str) -> Domain:
    with store.unpacked(version) as folder:
        return load_saved_domain(next(folder.glob(f"*/{DOMAIN_FILE}")))


def stored_chats(stores: Iterable[Store]) -> Iterator[tuple[Conversation, list[Entry], Domain]]:
    """Each with the domain of the agent that held it."""
    for store in stores:
        domain_of = lru_cache(8)(partial(stored_domain, store))
        for conversation, entries in store.everything():
            if conversation.channel != "confirmer":
                yield conversation, entries, domain_of(conversation.version)


def stored_transcripts(stores: Iterable[Store]) -> Iterator[tuple[Conversation, Domain, Transcript]]:
    for conversation, entries, domain in stored_chats(stores):
        yield conversation, domain, to_transcript(conversation, entries, domain)


def _verdict(conversation: Conversation) -> bool | None:
    """The user's if they gave one, or else whether the chat closed with a result. To walk away is not to fail."""
    if conversation.success is not None or conversation.ending not in ("closed", "handed off"):
        return conversation.success
    return bool(conversation.result)


def to_transcript(conversation: Conversation, entries: list[Entry], domain: Domain) -> Transcript:
    """Nobody answered the agent's last turn, so that reply is silence."""
    began = domain.local_time(conversation.began_at)
    state = read_snapshot(conversation.snapshot, domain, began, books=lambda task: True).state
    goal = conversation.goal or accepted_goal(domain, state, [entry.turn.heard for entry in entries if entry.turn])
    rewards = domain.spec.simulation.rewards
    replies, turns, reprompts = list[Reply](), list[Turn](), list[str]()
    for entry in entries:
        assert entry.turn
        heard = entry.turn.heard
        if not entry.turn.action:  # the turn gave nothing, and was no exchange of its own
            reprompts.append(entry.text or "")
            continue
        scored = all(confidence is not None for _, confidence in entry.hypotheses)
        hypotheses = tuple(entry.hypotheses) if entry.spoken else ()
        replies.append(Reply(heard, heard, entry.text, tuple(reprompts), scored, at=entry.now, hypotheses=hypotheses))
        turns.append(entry.turn)
        reprompts = []
    replies.append(Reply(_SILENCE, _SILENCE, reprompts=tuple(reprompts)))
    success, exchanges = _verdict(conversation), list[Exchange]()
    for turn, reply in zip(turns, replies[1:], strict=True):
        assert turn.action
        if reply is replies[-1] and success is not None:
            reward = rewards.success if success else rewards.failure
        else:
            reward = exchange_reward(domain, as_spoken(turn.acts), reply.heard)
        reward += rewards.exchange * len(reply.reprompts)
        exchanges.append(Exchange(turn.action, turn.acts[-1], reply, reward, turn.acts[:-1], turn.text))
    concepts = {role: concept for role, concept in domain.concept_of.items() if role != concept}
    about = conversation.channel, conversation.agent, conversation.version, conversation.began, conversation.label
    given = conversation.success is not None, any(entry.spoken for entry in entries), conversation.goal is not None
    origin = Origin(conversation.id, *about, *given)
    transcript = Transcript(
        goal, replies[0], exchanges, state, success, concepts, origin, open_roles=tuple(domain.open_types)
    )
    give_acts_options(transcript, domain)
    return with_likely_words(domain, transcript)
