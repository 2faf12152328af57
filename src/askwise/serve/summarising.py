"""Works out of each turn what the operator will want to search for and count."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from askwise.dialogue.agent_acts import ENDINGS, NO_PROMPT, AboutWishes, AgentAct, Remark, has_type
from askwise.dialogue.meanings import likely
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.domain.wishes import Wish
from askwise.english.words import label
from askwise.simulate.precision import Mention, mentions
from askwise.store.database import PAGE, Store
from askwise.store.records import Conversation, Entry
from askwise.store.summaries import Finding, SummaryPart
from askwise.store.transcripts import stored_domain, to_transcript
from askwise.util.errors import AskwiseError

MAX_FINDING = 200  # characters
_QUESTIONS = {
    "request": "Asking for the {role}",
    "select": "Asking which {role} was meant",
    "confirm_question": "Checking the {role}",
    "ask_reference": "Asking for the booking's reference",
    "ask_detail": "Asking for the {role}, to find a booking",
    "which_role": "Asking what a correction was for",
    "offer": "Offering a choice",
    "read_back": "Reading the booking back",
    "confirm_cancel": "Asking whether to cancel",
    "ask_change": "Asking what to change",
    "ask_more": "Asking if there is anything else",
}
FINISHED = _QUESTIONS["ask_more"]
_DEEDS = {"located": "looked_up", "cancelled": "cancelled"} | dict.fromkeys(("booked", "changed", "found"), "completed")
_ABOUT_CHOICES = re.compile(r"\b(wh(at|ich|o|en|ere)|how|help|list|options?|choices?|suggest|recommend)", re.IGNORECASE)
_RELATIONS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}
_IN_TIME = {"<": "before", "<=": "by", ">": "after", ">=": "from"}


class Before(NamedTuple):
    """How a chat stood when a turn came."""

    prompt: AgentAct | None
    values: Mapping[str, str | None]

    @classmethod
    def of(cls, state: DialogueState) -> "Before":
        return cls(state.agent_act, {name: role.wish.single for name, role in state.roles.items()})


def summarise_turn(domain: Domain, before: Before, entry: Entry, state: DialogueState) -> SummaryPart:
    """The question that a chat ends at is the last one that it asked."""
    assert entry.turn
    prompt, summary = entry.turn.acts[-1] if entry.turn.acts else before.prompt, SummaryPart(words=entry.words)
    if prompt and prompt.type not in ENDINGS:
        summary.columns["question"] = _QUESTIONS.get(prompt.type, "Answering").format(
            role=label(domain, prompt.role or "")
        )
    if deeds := [_DEEDS[act.type] for act in entry.turn.acts if act.type in _DEEDS]:
        summary.columns["deed"] = deeds[-1]
    summary.columns["task"] = plan_of(domain, state).task
    summary.findings = [each._replace(text=each.text[:MAX_FINDING]) for each in _findings(domain, before, entry)]
    return summary


def goal_columns(domain: Domain, conversation: Conversation, entries: list[Entry]) -> dict[str, str | None]:
    """Only the goal's own wishes count. Where a result stands, each is held against it, asked for or not."""
    goal, result, transcript = conversation.goal, conversation.result, to_transcript(conversation, entries, domain)
    assert goal
    heard = {role: each for role, each in mentions(domain, transcript).items() if role in goal.constraints}
    if result and (task := domain.tasks.get(result.task)):
        taken, today = {**result.values, **task.by_slot(result.row)}, transcript.state.now.date()
        for role in heard:
            is_met = goal.wish(role).allows(taken.get(role), domain.scales.get(role), today)
            heard[role] = heard[role]._replace(final=is_met or goal.wish(role).single == result.values.get(role, ANY))
    return {"task": domain.goal_plan(goal).task, "mentions": json.dumps([*heard.values()])}


def read_mentions(column: str) -> list[Mention]:
    return [Mention(*each) for each in json.loads(column)]


def wish_in_words(domain: Domain, slot: str, wish: Wish) -> str:
    words = _IN_TIME if domain.types.get(slot) not in ("number", "money") else _RELATIONS
    parts = [" or ".join(wish.wanted), *(f"{words[relation]} {value}" for relation, value in wish.bounds)]
    parts += [f"not {value}" for value in wish.refused]
    return f"{label(domain, slot)}: {', '.join(filter(None, parts)) or 'any'}"


def _findings(domain: Domain, before: Before, entry: Entry) -> Iterator[Finding]:
    assert entry.turn
    prompt, heard = before.prompt or NO_PROMPT, entry.turn.heard
    is_lost = not entry.turn.acts or has_type(entry.turn.acts, "not_understood")
    # A sentence such as "I want to see Barbie", with a title that the table lacks, gets the agent's list of titles.
    is_lost |= [each.kind for each in heard.others] == ["help"] and not (
        heard.inform or _ABOUT_CHOICES.search(entry.text or "")
    )
    if is_lost and (sentence := _as_counted(entry.text)):
        yield Finding("not_understood", prompt.role or "", sentence)
    if has_type(entry.turn.acts, "cannot_answer"):
        questions = dict.fromkeys(_as_counted(each.value or entry.text) for each in likely(heard, "question"))
        yield from (Finding("unanswered", "", question) for question in questions if question)
    for act in entry.turn.acts:
        is_about_wishes = heard.inform or heard.refuse or prompt.type == "confirm_question"
        if isinstance(act, AboutWishes) and act.type == "no_match" and is_about_wishes:
            wishes = {slot: wish for slot, wish in act.wishes.items() if wish != Wish(ANY)}
            missed = sorted(wishes.keys() & act.slots or wishes)
            yield Finding("unmet", "", "; ".join(wish_in_words(domain, slot, wishes[slot]) for slot in missed))
        elif act.type == "invalid":
            for slot, value in act.inform.items():
                yield Finding("unmet", slot, f"{label(domain, slot)}: {value.casefold()}")
        elif act.type == "too_many_bookings":
            own = [view.value for role, view in entry.roles.items() if role in domain.open_types and view.value]
            yield Finding("limited", "", ", ".join(own) or "a caller who gave no name")
        elif act.type == "rejected":
            yield Finding("unmet", "", "a booking that the backend answered with an error")
        elif act.type == "unavailable":
            yield Finding("unmet", "", "a row that had just gone, or that the backend refused")
        elif isinstance(act, Remark) and act.type == "unused" and act.message:
            yield Finding("unmet", "", act.message.casefold())
    for role, wrong in _corrected(before, prompt, entry):
        text = label(domain, role) if role in domain.open_types else f"{label(domain, role)}: {wrong}"
        yield Finding("corrected", role, text)


def _as_counted(sentence: str | None) -> str:
    """Sentences that differ only in case, spacing or their last mark count as one."""
    return " ".join((sentence or "").casefold().split()).strip(".!? ")


def _corrected(before: Before, prompt: AgentAct, entry: Entry) -> Sequence[tuple[str, str]]:
    """Each role with the value that the user put right. To change a wish in the face of rows is only to browse."""
    assert entry.turn
    heard = entry.turn.heard
    if prompt.type == "confirm_question":
        return [
            (role, old)
            for role, old in prompt.inform.items()
            if heard.type == "deny" or heard.inform.get(role, old) != old
        ]
    if prompt.type in ("offer", "ask_more") and heard.type != "deny":
        return []
    named = [*heard.inform, *(each.slot or "" for each in heard.others if each.kind == "wrong")]
    had = {role: old for role in named if role in entry.roles and (old := before.values.get(role))}
    return [(role, old) for role, old in had.items() if entry.roles[role].value != old]


def catch_up(store: Store) -> None:
    """Summarises whichever conversations the store says are not summarised yet."""
    domain_of, ids = lru_cache(8)(partial(stored_domain, store)), store.summaries.behind()
    for start in range(0, len(ids), PAGE):
        whole = []
        for conversation in store.conversations(ids[start : start + PAGE]):
            entries = store.entries(conversation)
            summary = SummaryPart(words=[each for entry in entries for each in entry.words])
            if conversation.channel != "confirmer":
                with suppress(AskwiseError):  # it can still be found, if its agent is damaged
                    _add_turns(summary, domain_of(conversation.version), conversation, entries)
            whole.append((conversation, summary))
        store.summaries.rewrite(whole)


def _add_turns(summary: SummaryPart, domain: Domain, conversation: Conversation, entries: list[Entry]) -> None:
    before, state = Before(None, {}), to_transcript(conversation, entries, domain).state
    for entry in entries:
        assert entry.turn
        latest = summarise_turn(domain, before, entry, state)
        summary.columns |= latest.columns
        summary.findings += latest.findings
        values = {role: view.value for role, view in entry.roles.items() if view.value != ANY}
        before = Before(entry.turn.acts[-1] if entry.turn.acts else before.prompt, values)
    if conversation.goal:
        summary.columns |= goal_columns(domain, conversation, entries)
