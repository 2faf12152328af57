"""What a deployment can know of a dialogue once it is over: what was heard, what was accepted, and how it ended."""

from collections.abc import Sequence
from dataclasses import replace

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import NO_PROMPT, Summary
from askwise.dialogue.confirmation import ANSWERS, verified
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.symbols import ANY, SPECIAL_VALUES
from askwise.domain.wishes import exactly

FAINT = 0.5  # a yes below this confidence, to a value that did not last, was a misheard no


def without_labels(domain: Domain, transcript: Transcript) -> Transcript:
    """The transcript with guesses in place of the user's true goal and words. A person's has only those already."""
    if transcript.origin:
        return transcript
    goal = accepted_goal(domain, transcript.state, [each.heard for each in transcript.replies()])
    second_goal = goal if any(frame.finished for frame in transcript.state.set_aside) else None
    return with_likely_words(domain, replace(transcript, goal=goal, second_goal=second_goal, unwanted=False))


def with_likely_words(domain: Domain, transcript: Transcript) -> Transcript:
    """In each turn the user meant the value that they confirmed next, or else the one that the dialogue ended with."""
    prompts, replies = [NO_PROMPT, *(each.agent for each in transcript.exchanges)], transcript.replies()
    meant, guessed = _last_values(domain, transcript) | transcript.goal.constraints, list[Reply]()
    for turn in reversed(range(len(replies))):
        prompt, heard = prompts[turn], replies[turn].heard
        said = Act(heard.type, {}, heard.request)
        if isinstance(prompt, Summary) and heard.type == "confirm_answer" and heard.type_confidence >= FAINT:
            meant |= {role: _as_said(domain, transcript.state, role, value) for role, value in prompt.values.items()}
        elif (check := verified(prompt)) and heard.type in ANSWERS:
            if heard.type == "confirm_answer" and heard.type_confidence >= FAINT:
                meant[check[0]] = check[1]
            said.type = "confirm_answer" if meant.get(check[0], ANY) == check[1] else "deny"
        for role in domain.roles.keys() & {*heard.inform, *prompt.request}:
            value = meant.get(role, ANY)
            # Nobody says a wish again unasked, or that they have none. So then nothing was said of the role.
            is_needless = value == ANY or any(each.heard.inform.get(role) == value for each in replies[:turn])
            if role == prompt.role or heard.inform.get(role) == value or not is_needless:
                said.inform[role] = value
        guessed.insert(0, replace(replies[turn], said=said))
    exchanges = [replace(each, user=reply) for each, reply in zip(transcript.exchanges, guessed[1:], strict=True)]
    return replace(transcript, opening=guessed[0], exchanges=exchanges)


def _last_values(domain: Domain, transcript: Transcript) -> dict[str, str]:
    """Those that stood in any task and, for a required role that never had one, the last that was heard."""
    state, required = transcript.state, {name for name, role in domain.roles.items() if not role.optional}
    values = {
        role: value for each in transcript.replies() for role, value in each.heard.inform.items() if role in required
    }
    for frame in state.frames:
        held = {name: role.wish.lead for name, role in frame.roles.items() if name in domain.roles}
        values |= {name: _as_said(domain, state, name, value) for name, value in held.items() if value}
    return values


def accepted_goal(domain: Domain, state: DialogueState, heard: Sequence[Act]) -> Goal:
    """The values that stood in the end, and what else the user asked about."""
    given = {domain.concept_of.get(slot, slot) for act in heard for slot in act.inform}
    wishes = {role: state.roles[role].wish for role in plan_of(domain, state).roles if role in state.roles}
    values = state.booking.values if state.booking else {}
    wishes |= {role: exactly(value) for role, value in values.items() if role in wishes}
    constraints = {
        role: wish.lead
        for role, wish in wishes.items()
        if wish.lead is not None and wish.lead not in SPECIAL_VALUES and domain.concept_of[role] in given
    }
    constraints = {role: _as_said(domain, state, role, value) for role, value in constraints.items()}
    relations = {role: wishes[role].bounds[0][0] for role in constraints if wishes[role].bounds}
    asked = dict.fromkeys(slot for act in heard for slot in act.request)
    questions = tuple(slot for slot in asked if slot in domain.answerable and slot not in constraints)
    return Goal(constraints, questions, relations)


def _as_said(domain: Domain, state: DialogueState, role: str, value: str) -> str:
    """A goal has the domain's own value for a date, such as `Friday`, where there is one."""
    if domain.types.get(role) != "date":
        return value
    spellings = (
        each for each in domain.values_of(role) if domain.scales[role].resolve(each, state.now.date()) == value
    )
    return domain.spelling(domain.concept_of[role], value) or next(spellings, value)
