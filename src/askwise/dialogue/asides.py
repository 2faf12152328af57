"""Answers what a turn asks beside the task. That is no miss and changes no wish, so the task resumes where it was."""

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import Remark
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.faq import HOURS


def answer_asides(domain: Domain, turn: UserTurn) -> None:
    """The answers come first, so that what the agent tells of the task stays next to its prompt."""
    answers = [answer for each in turn.asides if (answer := _answer(domain, turn, each))]
    if answers:
        turn.told[:0] = answers
        turn.progress = True


def _answer(domain: Domain, turn: UserTurn, aside: Meaning) -> Remark | None:
    if aside.kind == "human":
        return None if turn.facts.can_hand_off else Remark("nobody")
    if aside.kind == "robot":
        return Remark("automated")
    if aside[:3] == ("faq", None, HOURS) and domain.opening_hours:
        return Remark("hours")
    answer = domain.faq_answers.get(aside.value or "") if aside.kind == "faq" else None
    return Remark("faq", answer) if answer else Remark("cannot_answer")
