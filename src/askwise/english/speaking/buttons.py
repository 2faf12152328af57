"""Answers that can be put on buttons. What a button sends is the caller's word, so no wording changes it."""

from askwise.dialogue.agent_acts import PROMPTS, AgentAct, Listing, Question
from askwise.dialogue.state import DialogueState
from askwise.dialogue.turn import Choice
from askwise.domain.domain import Domain
from askwise.english.speaking.phrasing import POSITIONS, Phrasing, capital
from askwise.english.speaking.sentences import Sentences
from askwise.english.speaking.values import Values
from askwise.english.words import label


def choices(domain: Domain, prompt: AgentAct, state: DialogueState, phrasing: Phrasing) -> list[Choice]:
    say = Sentences(domain.spec.wording)
    if isinstance(prompt, Listing):
        rows = zip(prompt.rows, POSITIONS, strict=False)
        found = [Choice(capital(phrasing.row(prompt, row)), f"The {place} one") for row, place in rows]
        return [*found, Choice(say("button_more"), "Show me more")] if prompt.count < prompt.total else found
    if PROMPTS[prompt.type] in ("check", "consent") or prompt.role in domain.flags:
        return [Choice(say("button_yes"), "Yes"), Choice(say("button_no"), "No")]
    if prompt.type == "which_role":
        return [Choice(capital(label(domain, role)), f"The {label(domain, role)}") for role in prompt.options]
    if isinstance(prompt, Question) and not state.lookup:
        return _values(domain, prompt, Values(domain, state.now.date(), say), say)
    return [Choice(say("button_done"), "That's all")] if prompt.type == "ask_more" and state.booked else []


def _values(domain: Domain, question: Question, values: Values, say: Sentences) -> list[Choice]:
    role = question.role
    found = [Choice(values.one(role, value), value) for value in question.options]
    if 0 < question.count < question.total:
        found.append(Choice(say("button_more"), "What else is there?"))
    if question.type == "request" and role in domain.roles and domain.roles[role].optional:
        is_open = role in domain.open_types
        found.append(Choice(say("button_skip"), "Skip") if is_open else Choice(say("button_any"), "Any"))
    return found
