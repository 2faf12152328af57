"""Puts acts into sentences, from the domain's templates or from defaults."""

from askwise.dialogue.acts import RESTART, Act
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.schema import RoleSpec
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK, SPECIAL_VALUES
from askwise.domain.templates import ROW, fill, placeholders

_BARE = {
    "request": "I have a question.",
    "inform": "Well...",
    "confirm_question": "Is that right?",
    "confirm_answer": "Yes.",
    "greeting": "Hello.",
    "closing": "Goodbye.",
    "multiple_choice": "Which one?",
    "thanks": "Thank you.",
    "welcome": "Welcome.",
    "deny": "No.",
    "not_sure": "I am not sure what you mean.",
    RESTART: "Let us start again.",
}
_AGENT = {
    "closing": "Sorry, I cannot sort this out. I will pass you on to a person.",
    "not_sure": "What should I change?",
}
_NO_TEMPLATES = RoleSpec()


class Phrasing:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._roles = domain, domain.roles

    def agent(self, act: Act) -> str:
        if COMPLETE in act.inform:
            return self._booking(act)
        if act.inform and act.type != "inform":
            return self._about(act, *next(iter(act.inform.items())))
        sentences = [self._answer(slot, value) for slot, value in act.inform.items()]
        return " ".join([*sentences, *map(self._question, act.request)]) or _AGENT.get(act.type, _BARE[act.type])

    def user(self, act: Act) -> str:
        sentences = [] if act.type in ("inform", "request") else [_BARE[act.type]]
        booking = self._domain.booking_slot
        if booking in act.request:
            task = self._domain.tasks.get(booking)
            sentences.append((task and task.spec.user_asks) or "I would like to book, please.")
        sentences += [self._statement(slot, value) for slot, value in act.inform.items()]
        questions = [slot for slot in act.request if slot != booking]
        sentences += [self._role(slot).user_asks or f"What is the {self._label(slot)}?" for slot in questions]
        return " ".join(sentences) or _BARE[act.type]

    def dialogue(self, transcript: Transcript) -> str:
        lines = [self._reply(transcript.opening)]
        for exchange in transcript.exchanges:
            lines += [f"agent  {self.agent(exchange.agent)}", self._reply(exchange.user)]
        verdict = {True: "Success", False: "Failure", None: "Unfinished"}[transcript.success]
        return "\n".join([*lines, f"{verdict} after {transcript.turns} turns, reward {transcript.reward:g}."])

    def _reply(self, reply: Reply) -> str:
        misheard = f"  [heard: {reply.heard}]" if str(reply.heard) != str(reply.said) else ""
        return f"user   {self.user(reply.said)}{misheard}"

    def _role(self, slot: str) -> RoleSpec:
        return self._roles.get(slot, _NO_TEMPLATES)

    def _label(self, slot: str) -> str:
        return self._role(slot).label or slot.replace("_", " ")

    def _question(self, role: str) -> str:
        return self._role(role).ask or f"Which {self._label(role)} would you like?"

    def _about(self, act: Act, role: str, value: str) -> str:
        """A verify, a value that the role cannot take, or a way forward from an empty result."""
        label, template, options = self._label(role), self._role(role).verify, " or ".join(act.options)
        if act.type == "confirm_question":
            if value == ANY:
                return f"Any {label}, is that right?"
            return fill(template, {"value": value}) if template else f"The {label} is {value}, is that right?"
        if act.type == "deny":
            problem = f"I need a {label}" if value == ANY else f"{value} is not possible for the {label}"
            return f"Sorry, {problem}. It could be {options}, for example. {self._question(role)}"
        instead = f" There is {options} instead." if options else ""
        return f"Sorry, nothing matches with the {label} {value}.{instead} {self._question(role)}"

    def _answer(self, slot: str, value: str) -> str:
        if slot == self._domain.booking_slot:
            return "That is available." if value == OK else "Sorry, nothing matches that."
        if value == NONE:
            return f"Sorry, I have no {self._label(slot)} for that."
        template = self._role(slot).answer
        return fill(template, {"value": value}) if template else f"The {self._label(slot)} is {value}."

    def _statement(self, slot: str, value: str) -> str:
        if value in SPECIAL_VALUES:
            return f"Any {self._label(slot)} is fine." if value == ANY else f"You found no {self._label(slot)}."
        template = self._role(slot).user_says
        return fill(template, {"value": value}) if template else f"The {self._label(slot)} should be {value}."

    def _booking(self, act: Act) -> str:
        if act.row is None or act.task is None:
            return "Sorry, nothing matches that, so I could not book."
        task = self._domain.tasks[act.task]
        values = {slot: value for slot, value in act.inform.items() if value not in SPECIAL_VALUES}
        cells = {ROW + column: task.table.cell(act.row, column) for column in task.spec.row_columns()}
        fillers = values | {name: cell for name, cell in cells.items() if cell}
        if task.spec.complete and all(name in fillers for name in placeholders(task.spec.complete)):
            return fill(task.spec.complete, fillers)
        slots = [slot for slot in dict.fromkeys([*task.spec.tell, *values]) if slot in values]
        return f"Booked: {', '.join(f'{self._label(slot)} {values[slot]}' for slot in slots)}." if slots else "Booked."
