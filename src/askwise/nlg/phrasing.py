"""Puts the agent's acts into sentences, from the domain's templates or from defaults."""

from collections.abc import Sequence
from functools import partial

from askwise.dialogue.acts import Act
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.schema import RoleSpec
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK, SPECIAL_VALUES, fold
from askwise.domain.templates import ROW, fill, placeholders
from askwise.nlg.speaker import Speaker
from askwise.nlu.words import label

_BARE = {
    "confirm_question": "Is that right?",
    "confirm_answer": "Yes.",
    "greeting": "Hello.",
    "closing": "Sorry, I cannot sort this out. I will pass you on to a person.",
    "multiple_choice": "Which one?",
    "thanks": "Thank you. Goodbye.",
    "welcome": "Welcome.",
    "deny": "No.",
    "not_sure": "What should I change?",
}
_NO_TEMPLATES = RoleSpec()


def listing(items: Sequence[str], word: str = "or") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


class Phrasing:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._label = domain, partial(label, domain)

    def greeting(self) -> str:
        domain = self._domain
        roles = domain.graph.plan({}).roles
        if domain.spec.greeting or len(roles) == 1:
            return domain.spec.greeting or f"Hello. {self.question(roles[0])}"
        return f"Hello. What are you looking for? You can tell me the {listing([*map(self._label, roles[:6])], 'and')}."

    def agent(self, act: Act) -> str:
        if COMPLETE in act.inform:
            return self._booking(act)
        if act.inform and act.type != "inform":
            return self._about(act, *next(iter(act.inform.items())))
        sentences = [self._answer(slot, value) for slot, value in act.inform.items()]
        return " ".join([*sentences, *map(self.question, act.request)]) or _BARE[act.type]

    def question(self, role: str) -> str:
        if role in self._domain.flags and not self._role(role).ask:
            return f"{self._label(role).capitalize()}: yes or no?"
        if (
            self._is_plural(role)
            and not self._role(role).ask
            and self._domain.concepts.get(self._domain.concept_of.get(role, ""), [""])[0].isdecimal()
        ):
            return f"How many {self._label(role)}?"
        return self._role(role).ask or f"Which {self._label(role)} would you like?"

    def offer(self, act: Act) -> str:
        """Names the row of a booking, with all that the user could have chosen it by."""
        assert act.task is not None
        assert act.row is not None
        task = self._domain.tasks[act.task]
        cells = {slot: task.value(act.row, slot) for slot in (*task.spec.tell, *task.match)}
        cells |= {
            column: task.table.cell(act.row, column)
            for column in task.spec.row_columns()
            if column not in task.columns.values()
        }
        stated = {slot: value for slot, value in act.inform.items() if value not in SPECIAL_VALUES}
        name = cells.pop(task.naming or "", None) or "one"
        details = [
            f"{self._label(slot)} {value}"
            for slot, value in (cells | {slot: stated[slot] for slot in stated if slot not in cells}).items()
            if value and slot != task.naming
        ]
        return f"I have {name} for you{': ' * bool(details)}{'; '.join(details)}."

    def dialogue(self, transcript: Transcript) -> str:
        speaker = Speaker(self._domain)

        def user(reply: Reply) -> str:
            misheard = f"  [heard: {reply.heard}]" if str(reply.heard) != str(reply.said) else ""
            return f"user   {reply.text or speaker.say(reply.said)}{misheard}"

        lines = [user(transcript.opening)]
        for exchange in transcript.exchanges:
            lines += [f"agent  {self.agent(exchange.agent)}", user(exchange.user)]
        verdict = {True: "Success", False: "Failure", None: "Unfinished"}[transcript.success]
        return "\n".join([*lines, f"{verdict} after {transcript.turns} turns, reward {transcript.reward:g}."])

    def _is_plural(self, slot: str) -> bool:
        return (name := self._label(slot)).endswith("s") and not name.endswith(("ss", "us")) and " of " not in name

    def _role(self, slot: str) -> RoleSpec:
        return self._domain.roles.get(slot, _NO_TEMPLATES)

    def _about(self, act: Act, role: str, value: str) -> str:
        """A verify, a value that the role cannot take, or a way forward from an empty result."""
        name, template, options = self._label(role), self._role(role).verify, listing(act.options)
        if act.type == "confirm_question":
            if value == ANY:
                return f"Any {name}, is that right?"
            return fill(template, {"value": value}) if template else f"The {name} is {value}, is that right?"
        if act.type == "not_sure":
            return f'I have no exact match for "{value.rstrip("?")}". For the {name}, do you mean {options}?'
        if act.type == "deny":
            problem = f"I need the {name}" if value == ANY else f"{value} is not possible for the {name}"
            return f"Sorry, {problem}.{f' It could be {options}, for example.' * bool(options)} {self.question(role)}"
        instead = f" In place of {value}, there is {options}." if options else ""
        return f"Sorry, nothing matches all of that.{instead} {self.question(role)}"

    def _answer(self, slot: str, value: str) -> str:
        if slot == self._domain.booking_slot:
            return "That is available." if value == OK else "Sorry, nothing matches that."
        if value == NONE:
            return f"Sorry, I have no {self._label(slot)} for that."
        template = self._role(slot).answer
        if not template and (slot in self._domain.flags or fold(value) in ("yes", "no") or self._is_plural(slot)):
            return f"{self._label(slot).capitalize()}: {value}."
        return fill(template, {"value": value}) if template else f"The {self._label(slot)} is {value}."

    def _booking(self, act: Act) -> str:
        if act.row is None or act.task is None:
            return "Sorry, nothing matches that, so I could not book."
        task = self._domain.tasks[act.task]
        cells = {slot: task.value(act.row, slot) for slot in task.columns}
        cells |= {ROW + column: task.table.cell(act.row, column) for column in task.spec.row_columns()}
        fillers = {slot: value for slot, value in act.inform.items() if value not in SPECIAL_VALUES}
        fillers |= {name: cell for name, cell in cells.items() if cell}
        if task.spec.complete and all(name in fillers for name in placeholders(task.spec.complete)):
            return fill(task.spec.complete, fillers)
        return self.offer(act)
