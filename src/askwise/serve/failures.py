"""Where each agent fails people."""

from collections import Counter

from pydantic import BaseModel, Field

from askwise.serve.bookings import ListedBooking, as_listed
from askwise.serve.summarising import FINISHED
from askwise.store.database import Store
from askwise.store.records import Standing
from askwise.store.summaries import Filter, Outcome

MOST = 20  # of each kind, for each agent


class Ended(BaseModel):
    status: Standing
    outcome: Outcome
    chats: int


class Counted(BaseModel):
    text: str
    role: str = Field(default="", description="That was asked for, or that the value was for.")
    times: int
    example: str = Field(description="The id of a conversation in which it happened.")


class Failures(BaseModel):
    agent: str
    chats: int = Field(default=0, description="That are over.")
    endings: list[Ended] = []
    left_at: list[Counted] = Field(default=[], description="The last question of chats that came to no result.")
    not_understood: list[Counted] = []
    unanswered: list[Counted] = Field(default=[], description="Questions that neither the table nor the faq answered.")
    unmet: list[Counted] = Field(default=[], description="Wishes that no row or role could meet.")
    corrected: list[Counted] = []
    limited: list[Counted] = Field(default=[], description="Callers who met the limit on bookings.")
    unknown: list[ListedBooking] = Field(default=[], description="Bookings whose outcome is not known.")


def failures(store: Store, chosen: Filter) -> list[Failures]:
    agents: dict[str, Failures] = {}

    def of(agent: str) -> Failures:
        return agents.setdefault(agent, Failures(agent=agent))

    endings, questions = Counter[tuple[str, Standing, Outcome]](), Counter[tuple[str, str]]()
    examples: dict[tuple[str, str], str] = {}
    for group in sorted(store.summaries.tally(chosen, "agent", "status", "question"), key=str):
        of(group.agent).chats += group.chats
        endings[group.agent, group.status, group.outcome] += group.chats
        if group.outcome == "nothing" or (group.outcome == "looked_up" and group.question != FINISHED):
            questions[key := (group.agent, group.question or "The greeting")] += group.chats
            examples[key] = group.example
    for (agent, status, outcome), chats in endings.most_common():
        of(agent).endings.append(Ended(status=status, outcome=outcome, chats=chats))
    for (agent, question), times in questions.most_common():
        of(agent).left_at.append(Counted(text=question, times=times, example=examples[agent, question]))
    for row in store.summaries.commonest(chosen, MOST):
        getattr(of(row.agent), row.kind).append(Counted.model_validate(row, from_attributes=True))
    for (_, intent), booking in zip(unsettled := store.desk.unsettled(), as_listed(unsettled), strict=True):
        conversation = store.conversation(intent.conversation)
        agent = conversation.agent if conversation else intent.scope.domain
        if not conversation or chosen.agent in (None, agent):
            of(agent).unknown.append(booking)
    return [agents[name] for name in sorted(agents)]
