"""The bodies of the JSON API's requests and answers."""

from dataclasses import replace
from typing import Annotated, Any, Self

from fastapi import Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from typing_extensions import TypedDict

from askwise.confirm import Hypotheses
from askwise.confirm.hypotheses import MAX_CHARACTERS, MAX_HYPOTHESES
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.agent_acts import AgentAct, Expected, named_rows
from askwise.dialogue.meanings import MAX_RUNNERS
from askwise.dialogue.status import RoleStatus, RoleView
from askwise.dialogue.turn import Choice, Result
from askwise.domain.goal import Goal
from askwise.domain.option import AnyRow
from askwise.domain.symbols import column_key
from askwise.domain.task import Task
from askwise.domain.wishes import Relation, Wish
from askwise.serve.conversations import Conversations
from askwise.serve.own_bookings import Card
from askwise.store.records import Conversation, Entry, Standing
from askwise.util.validation import Problem, Rate


def _as_text(given: Any) -> Any:
    return str(given) if type(given) is int else given


MAX_SLOTS_IN_ACT = 200
Name = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
TurnId = Annotated[
    Annotated[Name, BeforeValidator(_as_text, json_schema_input_type=Name | int)] | None,
    Field(description="Yours, and new for each turn. A turn that comes again with it counts once."),
]
PromptId = Annotated[
    int | None, Field(description="That of the answer which the user had before them. A yes counts only for that one.")
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Refused(BaseModel):
    detail: str


class Hypothesis(Body):
    text: Text
    confidence: Rate | None = None


class UserAct(Body):
    """For a client that does its own understanding."""

    type: Name
    inform: dict[Name, Name] = Field(default_factory=dict, max_length=MAX_SLOTS_IN_ACT)
    request: tuple[Name, ...] = Field(default=(), max_length=MAX_SLOTS_IN_ACT)
    confidence: dict[Name, Rate] | None = None
    type_confidence: Rate = 1
    runners: dict[Name, Annotated[tuple[tuple[Name, Rate], ...], Field(max_length=MAX_RUNNERS)]] | None = None
    refuse: tuple[tuple[Name, Name], ...] = Field(default=(), max_length=MAX_RUNNERS)
    wishes: dict[Name, Wish] | None = Field(default=None, max_length=MAX_SLOTS_IN_ACT)
    others: tuple[Meaning, ...] = Field(default=(), max_length=MAX_RUNNERS)


class Beginning(Body):
    agent: Name | None = Field(default=None, description="By default, one at random.")
    study: bool = Field(default=False, description="Draw a goal card.")
    label: Name | None = Field(default=None, description="Shown to the operator: a participant's code, say.")
    hand_off: bool = Field(default=False, description="You will pass the user on to a person after the act `closing`.")


class Saying(Body):
    """Exactly one of `text`, `hypotheses` and `act`. An empty list of hypotheses is silence."""

    text: Text | None = None
    hypotheses: list[Hypothesis] | None = Field(default=None, max_length=MAX_HYPOTHESES)
    act: UserAct | None = None
    turn_id: TurnId = None
    prompt_id: PromptId = None

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "two tickets for tomorrow", "turn_id": "1"}]})

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(each is not None for each in (self.text, self.hypotheses, self.act)) != 1:
            raise Problem("give exactly one of text, hypotheses and act.")
        return self

    def said(self) -> str | Hypotheses | Act:
        if self.hypotheses is not None:
            return [(each.text, each.confidence) for each in self.hypotheses]
        return Act(**dict(self.act)) if self.act else self.text or ""


class OwnGoal(Body):
    constraints: dict[Name, Name]
    questions: tuple[Name, ...] = ()
    relations: dict[Name, Relation] = Field(default_factory=dict, description="For the values that are only bounds.")


class Leaving(Body):
    success: bool | None = Field(default=None, description="Whether the user got what they came for.")
    goal: OwnGoal | None = Field(default=None, description="What that was, if it is not the goal card.")


class RoleState(TypedDict):
    status: RoleStatus
    value: str | None
    beliefs: dict[str, float]


def role_states(roles: dict[str, RoleView]) -> dict[str, RoleState]:
    return {role: {"status": each.status, "value": each.value, "beliefs": each.beliefs} for role, each in roles.items()}


class Answer(BaseModel):
    number: int
    prompt_id: int = Field(description="Send it with the user's next turn.")
    user: str | None = Field(description="The text that was typed, or the recogniser's best.")
    meanings: list[Meaning] = Field(description="What the user's turn was understood as.")
    heard: Act = Field(description="The same, grouped by slot.")
    text: str = Field(description="What to say. It is plain text.")
    act: AgentAct | None = Field(description="The main one. Null if the user was not understood.")
    acts: tuple[AgentAct, ...] = Field(description="All that the agent tells, and last its prompt.")
    expects: Expected
    role: str | None = Field(description="That a `value` or a `check` is for.")
    rows: list[dict[str, str | None]] = Field(description="Those that the turn names, in order.")
    choices: list[Choice] = Field(description="Answers to put on buttons.")
    booking: str | None = Field(description="The one that stands, in words.")
    reason: str
    result: Result | None
    done: bool
    roles: dict[str, RoleState]


def answer(conversations: Conversations, conversation: Conversation, entry: Entry, request: Request) -> Answer:
    """For all but the operator, a row has only the columns that the agent would speak of."""
    turn = entry.turn
    assert turn
    result, rows = turn.result, turn.rows
    if not request.state.is_operator:
        tasks, named = conversations.served(conversation).agent.domain.tasks, named_rows(turn.acts)
        result = result and as_spoken(tasks[result.task], result)
        rows = [_spoken_cells(tasks[option.task], row) for option, row in zip(named, rows, strict=False)]
    return Answer(
        number=entry.number,
        prompt_id=turn.prompt_id,
        user=entry.text,
        meanings=turn.meanings,
        heard=turn.heard,
        text=turn.text,
        act=turn.act,
        acts=turn.acts,
        expects=turn.expects,
        role=turn.role,
        rows=rows,
        choices=turn.choices,
        booking=turn.booking,
        reason=turn.reason,
        result=result,
        done=entry.number == conversation.turns and conversation.ending is not None,
        roles=role_states(entry.roles),
    )


def as_spoken(task: Task, result: Result) -> Result:
    return replace(result, row=_spoken_cells(task, result.row))


def _spoken_cells(task: Task, row: AnyRow) -> dict[str, str | None]:
    cells = {column_key(column): cell for column, cell in row.items()}
    return {column: cells.get(column_key(column)) for column in (*task.spoken.values(), *task.spec.row_columns())}


class Overview(BaseModel):
    id: str
    agent: str
    domain: str
    status: Standing
    greeting: str
    prompt_id: int = Field(description="Send it with the user's next turn.")
    graph: dict[str, Any] = Field(description="The task graph, as in a domain file.")
    labels: dict[str, str] = Field(description="What sentences call each slot.")
    goal: Goal | None
    success: bool | None
    roles: dict[str, RoleState]
    turns: list[Answer]
    booking: str | None = Field(description="The one that stands, in words.")
    bookings: list[Card] = Field(description="Each that it has made or found, as the ledger has it now.")
    results: list[Result] = Field(description="Every one that stands, the oldest first.")
    state: dict[str, Any] = Field(description="As in a transcript.")
    speech: bool = Field(description="Whether the server takes audio.")


class Cards(BaseModel):
    turns: int = Field(description="That the conversation has had, from whatever tab.")
    bookings: list[Card]
