"""Puts the agent's turn into sentences: it chooses a key of sentences.yaml for each act, and fills it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from askwise.dialogue.agent_acts import (
    ENDINGS,
    AboutSlot,
    AboutTask,
    AboutWishes,
    AgentAct,
    Check,
    EitherOr,
    Inform,
    Listing,
    NoMore,
    Objection,
    Question,
    Remark,
    ShortReference,
    Summary,
    WhichRole,
    as_spoken,
    has_type,
)
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.option import Option
from askwise.domain.schema import RoleSpec
from askwise.domain.stays import MAX_NIGHTS
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK, SPECIAL_VALUES, fold
from askwise.domain.templates import ROW, fill, placeholders
from askwise.domain.wishes import Alternative, Wish
from askwise.english.dictation import wording
from askwise.english.speaking.details import Details
from askwise.english.speaking.labels import is_mass_noun, is_plural, plural
from askwise.english.speaking.opening_hours import opening_hours
from askwise.english.speaking.sentences import Sentences
from askwise.english.speaking.values import Values
from askwise.english.words import label

MAX_TOPICS = 12
_CONSENTS = "read_back", "confirm_cancel"
_NO_NOUN = re.compile(r"(?:with|in|on|from|for) ")
POSITIONS = "first", "second", "third"
_NO_TEMPLATES = RoleSpec()
_CODE = OpenType("code")


class Phrasing:
    def __init__(self, domain: Domain, now: datetime | None = None) -> None:
        self._domain, self._say = domain, Sentences(domain.spec.wording)
        self._today = (now or domain.simulated_now).date()
        self._values = Values(domain, self._today, self._say)
        self._details = Details(domain, self._values, self._say)

    def greeting(self) -> str:
        domain = self._domain
        if domain.spec.greeting:
            return domain.spec.greeting
        way = domain.graph.plan({}).roles
        roles = [role for role in way if role not in domain.open_types] or [*way]
        if len(roles) == 1 and "greeting" not in domain.spec.wording:
            return self._say("greeting_question", question=self.question(roles[0]))
        named = [role for role in roles if not domain.roles[role].optional and role in domain.searched] or roles[:6]
        return self._say("greeting", topics=self._details.topics(named, "list_and"))

    def turn(self, acts: Sequence[AgentAct]) -> str:
        *told, prompt = acts
        sentences = list(dict.fromkeys(map(self.act, as_spoken(acts)[:-1])))
        has_last_word = prompt.type == "thanks" and any(isinstance(act, Summary) and act.message for act in told)
        # A prompt that asks for consent is always said, or an "ok" to "Take your time" would pass for one.
        if has_last_word or (has_type(told, "wait", "cannot_search") and prompt.type not in (*ENDINGS, *_CONSENTS)):
            return _spaced(*sentences)
        if isinstance(prompt, Summary) and has_type(told, "replaces"):
            sentences.append(self._say("read_back_instead", details=self.row(prompt)))
        elif prompt.type == "closing" and has_type(told, "nobody"):
            sentences.append(self._say("closing_nobody"))
        elif prompt.role and any(act.type == "values" and act.request == prompt.request for act in told):
            sentences.append(self.question(prompt.role))
        else:
            sentences.append(self.act(prompt))
        return _spaced(*sentences)

    def row(self, act: Summary | Listing, row: Option | None = None) -> str:
        """What the act says of its row, or of one that it lists, with the caller's values that no row holds."""
        domain, task, spoken = self._domain, self._domain.tasks[act.task], (row or act.named_rows[0]).cells
        cells = {slot: spoken[slot] for slot in act.slots or domain.essentials(task) if slot in spoken}
        own = {
            role: value
            for role, value in act.inform.items()
            if role in domain.roles and role not in (*task.spoken, *domain.graph.deciding) and value != ANY
        }
        total = (
            act.total
            if isinstance(act, Summary)
            else dict(zip(act.rows, act.prices, strict=False)).get(row or act.rows[0], "")
        )
        if total and task.checkout:
            cells.pop(task.price_slot or "", None)  # which is only the first night's
        details = self._details.row(cells | own, task.naming).removeprefix("at ") or self._say("detail_nothing")
        if total and total != cells.get(task.price_slot or ""):
            details = self._say("detail_total", details=details, total=self._values.one(task.price_slot or "", total))
        if isinstance(act, Summary) and act.notes:
            return self._say("detail_notes", details=details, notes="; ".join(act.notes))
        return details

    def question(self, role: str) -> str:
        domain, say, name = self._domain, self._say, label(self._domain, role)
        if own := self._role(role).ask:
            return own
        if role == domain.spec.chooser:
            return say("request_task", options=say.listing(domain.values_of(role)))
        if role not in domain.roles:
            return say("request_row")
        if type := domain.open_types.get(role):
            return wording.ask(name, type, None, say)
        if flag := self._details.flag(role):
            return say(f"request_{flag.kind}", quality=flag.words, feature=flag.words, state=flag.state)
        if role in (*domain.stays, *domain.stays.values()):
            return say("request_checkout" if role in domain.stays else "request_checkin")
        if things := self._details.things(role):
            return say("request_count", things=things)
        return say("request_price" if domain.types.get(role) == "money" else "request", label=name)

    def act(self, act: AgentAct) -> str:
        """There is a case for each class of act. Where nothing else is said, the type is the sentence's key."""
        say, details = self._say, self._details
        match act:
            case Remark():
                return self._remark(act)
            case Question():
                return self._ask(act)
            case Check() if act.alternatives:
                return capital(say("confirm_question_details", details=self._either_or(act.alternatives)))
            case EitherOr():
                return say("noted", wishes=self._either_or(act.alternatives))
            case Check():
                return self._check(act.role, act.wish) if act.role else say("confirm_question_again")
            case WhichRole():
                roles = say.listing([details.topic(role) for role in act.options])
                return say("which_role", value=self._values.one(act.concept, act.value), roles=roles)
            case Listing() if act.is_reminder:
                return say("offer_again_two" if len(act.rows) == 2 else "offer_again_three")
            case Listing():
                return self._offer(self._offered(act), self._worth_saying(act), act.count, act.total)
            case Summary():
                return self._summary(act)
            case Inform() if COMPLETE in act.values:  # the benchmark books without asking
                return self._booked(act.row, act.values) if act.row else say("inform_not_booked")
            case Inform() if act.type != "inform":
                return say(act.type, value=self._values.one(*next(iter(act.values.items()))))
            case Inform():
                return self._answer(*next(iter(act.values.items())))
            case AboutSlot():
                return self._about_slot(act)
            case AboutWishes(type="count"):
                return self._count(act.wishes, act.count, act.total)
            case AboutWishes(type="no_match"):
                return self._no_match(act.wishes, act.slots, act.count)
            case AboutWishes():
                return say(act.type, wishes=details.wishes(act.wishes))
            case Objection():
                return self._objection(act)
            case AboutTask(type="help"):
                return say("help", topics=self._topics(act.task))
            case AboutTask():
                return say(act.type, task=(act.task or "").replace("_", " "))
            case NoMore():
                return say("no_more_one" if act.total == 1 else "no_more")
            case ShortReference():
                key = "short_reference_so_far" if act.reference else "short_reference"
                return say(key, total=act.total, reference=wording.by_ear(act.reference, _CODE, say))

    def _remark(self, act: Remark) -> str:
        """A keeper's own message, or an answer of the `faq`, takes the place of the sentence."""
        say = self._say
        if act.type == "unused":
            return say("unused" if any(map(str.isalpha, act.message)) else "unused_number", words=act.message)
        if act.type == "note":
            return say("note", words=act.message)
        if act.type == "hours" and self._domain.opening_hours:
            return opening_hours(self._domain.opening_hours, self._today, say)
        if act.type == "local_time":
            return say("local_time", place=self._domain.zone.key.rpartition("/")[2].replace("_", " "))
        return _spaced(act.message or say(act.type), say("stands") if act.type == "not_cancelled" else "")

    def _ask(self, act: Question) -> str:
        if act.type == "ask_reference":
            return self._say("ask_reference")
        if act.type == "ask_detail":
            return self._ask_detail(act.role)
        if act.type == "select":
            return self._select(act.role, act.options, act.said)
        if act.retry:
            return wording.ask(label(self._domain, act.role), self._domain.open_types[act.role], act.retry, self._say)
        return self._request(act.role, act.options, act.total)

    def _summary(self, act: Summary) -> str:
        say, reference = self._say, self._reference(act.reference)
        if act.type == "booked":
            return _spaced(self._booked(act.row, act.values), reference, act.message)
        if act.type == "found":
            return self._complete(act.row, act.values) or self._found(self.row(act))
        if act.type == "confirm_cancel" and any(self._domain.types.get(role) == "number" for role in act.values):
            return say("confirm_cancel_all", details=self.row(act))
        return _spaced(say(act.type, details=self.row(act)), reference if act.type == "status" else "")

    def _about_slot(self, act: AboutSlot) -> str:
        details, slot = self._details, act.slot
        if act.type == "values":
            return self._name_values(slot, act.options, act.count, act.total)
        is_plain = act.type == "needs_one" and (slot in self._domain.open_types or details.flag(slot))
        return self._say(
            "needs_one_plain" if is_plain else act.type, label=details.noun(slot), topic=details.topic(slot)
        )

    def _objection(self, act: Objection) -> str:
        if act.type == "out_of_order":
            return self._out_of_order(act.values)
        if act.type == "impossible":
            return self._say("impossible", words=" ".join(act.values.values()))
        ((slot, value),) = act.values.items()
        if act.type == "night_full":
            return self._say("night_full", date=self._values.one(slot, value))
        if act.type == "stay_too_long":
            return self._say("stay_too_long", count=MAX_NIGHTS)
        return self._say("invalid", words=self._values.one(slot, value), topic=self._details.topic(slot))

    def _role(self, slot: str) -> RoleSpec:
        return self._domain.roles.get(slot, _NO_TEMPLATES)

    def _topics(self, task: str | None) -> str:
        slots = self._domain.tasks[task].spoken if task else self._domain.answerable
        return self._details.topics([*slots][:MAX_TOPICS], "list_or")

    def _request(self, role: str, options: Sequence[str], total: int) -> str:
        question, items = self.question(role), self._values.each(role, options)
        if all(re.search(rf"\b{re.escape(fold(item))}\b", fold(question)) for item in items):
            return question
        key = "request_examples" if len(options) < total else "request_options"
        return _spaced(question, self._say(key, options=self._say.listing(items)))

    def _select(self, role: str, options: Sequence[str], heard: str | None) -> str:
        say = self._say
        question = say("select", topic=self._details.topic(role), values=say.listing(self._values.each(role, options)))
        return _spaced(say("select_inexact", words=heard.rstrip("?")), question) if heard else question

    def _check(self, role: str, wish: Wish) -> str:
        wish = self._domain.resolved(role, wish, self._today)
        say, details, own = self._say, self._details, self._role(role).verify
        value = None if wish.refused else wish.single
        if value is not None and (type := self._domain.open_types.get(role)):
            if own:
                return fill(own, {"value": wording.by_ear(value, type, say)})
            return wording.read_back(value, label(self._domain, role), type, say)
        if value is not None and own:
            return fill(own, {"value": self._values.one(role, value)})
        if value is None or details.flag(role, value) or is_plural(details.noun(role)) or details.things(role):
            return capital(say("confirm_question_details", details=details.of_wish(role, wish).phrase))
        return say("confirm_question", label=details.noun(role), value=self._values.one(role, value))

    def _either_or(self, alternatives: Sequence[Alternative]) -> str:
        dated = [{slot: self._domain.resolved(slot, wish, self._today) for slot, wish in each} for each in alternatives]
        return self._say.listing([self._details.wishes(each) for each in dated])

    def _worth_saying(self, offer: Listing) -> dict[str, str]:
        """What the rows share, but for a first night's price where each has been given its total."""
        price = self._domain.tasks[offer.task].price_slot if any(offer.prices) else None
        return {slot: cell for slot, cell in offer.shared.items() if slot != price}

    def _offered(self, offer: Listing) -> list[str]:
        return [self.row(offer, row) for row in offer.rows]

    def _offer(self, rows: list[str], shared: Mapping[str, str], named: int, total: int) -> str:
        """`named` counts these rows and those before. If `total` is 0, none matches and these are the nearest."""
        say, is_continued = self._say, total and named > len(rows)
        if len(rows) == 1 and named == 1 < total:
            return say("offer_one_start", total=total, details=rows[0])
        if len(rows) == 1:
            return say("offer_one_more" if is_continued else "offer_one", details=rows[0])
        if not total:
            key = "offer_nearest"
        elif is_continued:
            key = "offer_more" if named < total else "offer_last"
        else:
            key = "offer_start" if named < total else "offer"
        items = [say(f"offer_{place}", details=row) for place, row in zip(POSITIONS, rows, strict=False)]
        items.append(self._shared(shared, say("these_two" if len(rows) == 2 else "these_three")))
        return say(key, total=total, count=len(rows), rows=_spaced(*items))

    def _shared(self, values: Mapping[str, str], these: str) -> str:
        """Say what several rows are, what they have, and then what else holds for them."""
        say, details = self._say, self._details
        flags_last = sorted(values, key=self._domain.flags.__contains__)  # or a "no" would seem to cover what follows
        found = {slot: details.of_value(slot, values[slot]) for slot in flags_last}
        being = details.row({slot: values[slot] for slot, each in found.items() if each.verb == "be"})
        having = say.listing([each.clause for each in found.values() if each.verb == "have"], "list_and")
        facts = say.listing([each.clause for each in found.values() if each.verb is None], "list_and")
        predicates = [details.predicate(verb, words, 2) for verb, words in (("be", being), ("have", having)) if words]
        sentences = []
        if predicates:
            sentences.append(say("offer_shared", these=these, details=say.listing(predicates, "list_and")))
        if facts:
            sentences.append(say("offer_shared_facts", these=these, details=facts))
        return _spaced(*map(capital, sentences))

    def _name_values(self, slot: str, values: Sequence[str], named: int, total: int) -> str:
        say, details, items = self._say, self._details, self._values.each(slot, values)
        is_flag, noun = all(details.flag(slot, value) for value in values), details.noun(slot)
        if total == 1:
            if is_flag or details.things(slot):
                return self._shared({slot: values[0]}, say("these_all"))
            return say("values_one", label=noun, values=items[0])
        if is_flag:
            return say("values_flag")
        if named > len(values):
            return say("values_more" if items[1:] else "values_one_more", values=say.listing(items, "list_and"))
        key = "values_some" if len(values) < total else "values"
        if details.things(slot):
            return capital(say(f"{key}_counts", topic=details.topic(slot), values=say.listing(items)))
        kinds = say("topic_choices", label=noun) if is_mass_noun(noun) or " per " in noun else plural(noun)
        key = f"{key}_names" if slot in self._domain.row_names else key
        return say(key, total=total, kinds=kinds, values=say.listing(items, "list_and"))

    def _count(self, wishes: Mapping[str, Wish], count: int, total: int) -> str:
        if count in (0, total):
            return self._say("count_all" if count else "count_none", total=total)
        ((slot, wish),) = wishes.items()
        _, verb, clause = self._details.of_wish(slot, wish)
        if verb:
            return self._say("count", total=total, count=count, details=self._details.predicate(verb, clause, count))
        return capital(self._say("count_fact", total=total, count=count, details=clause))

    def _no_match(self, wishes: Mapping[str, Wish], missed: Sequence[str], nearest: int) -> str:
        say, details = self._say, self._details
        apology = say("no_match", wishes=details.wishes(wishes)) if wishes else say("no_match_left")
        if not missed:
            return apology
        key = "no_match_nearest_one" if nearest == 1 else "no_match_nearest"
        return _spaced(apology, say(key, topics=details.topics(missed, "list_and")))

    def _out_of_order(self, values: Mapping[str, str]) -> str:
        """The first half of the roles should have been later than the second."""
        roles, fillers = list(values), {}
        for side, its_roles in ("later", roles[: len(roles) // 2]), ("earlier", roles[len(roles) // 2 :]):
            fillers[side] = " ".join(self._values.one(role, values[role]) for role in its_roles)
            fillers[f"{side}_topic"] = self._details.topic(its_roles[-1])
        return self._say("out_of_order", **fillers)

    def _answer(self, slot: str, value: str) -> str:
        say, details = self._say, self._details
        if slot == self._domain.booking_slot:
            return say("inform_available" if value == OK else "inform_unavailable")
        if value == NONE:
            key = "inform_unknown" if details.flag(slot) or details.things(slot) else "inform_none"
            return say(key, label=details.noun(slot), topic=details.topic(slot))
        if own := self._role(slot).answer:
            return fill(own, {"value": self._values.one(slot, value)})
        _, verb, clause = details.of_value(slot, value)
        is_flag = details.flag(slot, value) is not None
        if verb and (is_flag or (verb == "have" and details.things(slot) == label(self._domain, slot))):
            return say("inform_it", details=details.predicate(verb, clause, 1))
        return capital(say("inform", details=clause if is_flag else details.fact(slot, self._values.one(slot, value))))

    def _ask_detail(self, role: str) -> str:
        if things := self._details.things(role):
            return self._say("ask_detail_count", things=things)
        if role in self._domain.stays.values():
            return self._say("ask_detail_checkin")
        key = "ask_detail_open" if role in self._domain.open_types else "ask_detail"
        return self._say(key, label=self._details.noun(role))

    def _found(self, details: str) -> str:
        return self._say("found_unnamed" if _NO_NOUN.match(details) else "found", details=details)

    def _booked(self, row: Option, given: Mapping[str, str]) -> str:
        if own := self._complete(row, given):
            return own
        layout = self._domain.inventories[row.task].layout
        when = [self._values.one(slot, row.cells[slot]) for slot in (layout.day, layout.time) if slot in row.cells]
        if layout.day not in row.cells or "booked" in self._domain.spec.wording:
            return self._say("booked")
        if (checkout := layout.task.checkout or "") in given:
            return self._say("booked_stay", first=when[0], last=self._values.one(checkout, given[checkout]))
        return self._say(
            "booked_when", when=self._say("date_with_time", date=when[0], time=when[1]) if when[1:] else when[0]
        )

    def _reference(self, reference: str) -> str:
        if not reference:
            return ""
        key = "booked_reference" if reference.isdecimal() else "booked_reference_spelled"
        return self._say(key, written=reference, reference=wording.by_ear(reference, _CODE, self._say))

    def _complete(self, row: Option, given: Mapping[str, str]) -> str | None:
        """The task's own sentence, unless something that it needs is empty."""
        task, cells = self._domain.tasks[row.task], row.cells
        values = {slot: value for slot, value in given.items() if value not in SPECIAL_VALUES} | cells
        fillers = {slot: self._values.one(slot, value) for slot, value in values.items()}
        fillers |= {ROW + column: fillers[slot] for slot, column in task.spoken.items() if slot in cells}
        own_columns = set(task.spec.row_columns()).difference(task.spoken.values())  # a role has taken their name
        fillers |= {ROW + column: cell for column, cell in task.by_column(row.row, own_columns).items()}
        if task.spec.complete and all(name in fillers for name in placeholders(task.spec.complete)):
            return fill(task.spec.complete, fillers)
        return None


def _spaced(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
