"""What becomes of the rows on offer when the user chooses, declines or revises, or changes a wish."""

from dataclasses import replace
from typing import cast

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.operations import take_up, withdraw
from askwise.dialogue.situation import plan_of, search_of, values_of
from askwise.dialogue.state import NO_OFFER, DialogueState, Offer, Phase
from askwise.dialogue.tracker import Tracker
from askwise.domain.catalogue import Search
from askwise.domain.domain import Domain
from askwise.domain.index import Order
from askwise.domain.wishes import ANYTHING, OPEN, Relation, Wish, bounded, exactly


class Offers:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear_choice(self, turn: Hearing) -> None:
        """Before the turn's values are heard, since "the second one, for three" is about the list as it was."""
        rows, kinds = turn.prompt.rows, turn.kinds
        takes_any = "skip" in kinds or (len(rows) == 1 and (turn.yes or self._domain.booking_slot in turn.act.request))
        row = turn.choice(rows) if "choose" in kinds else rows[0] if takes_any else None
        if row is not None and not turn.no:
            self._choose(turn, row)

    def hear(self, turn: Hearing) -> None:
        """After the turn's values."""
        state, kinds, prompt = turn.state, turn.kinds, turn.prompt.type
        if turn.changed or turn.act.inform:
            self.review(turn)
        if kinds:
            for meaning in turn.act.others:
                if meaning.kind in ("revise", "order") and meaning.slot in self._domain.scales:
                    self._hear_comparison(turn, meaning)
                    if state.booking and not state.offer.rows:  # the booked row may be all there is
                        self.review(turn)
            if not turn.progress and not turn.due:
                self._hear_refusal(turn)
        if state.vacancies and state.offer.phase == "chosen":
            search = search_of(self._domain, state, plan_of(self._domain, state))
            if search and not search.catalogue.offers(state.offer.rows[0]):
                withdraw(turn)
        if prompt in ("offer", "read_back"):
            if state.offer.phase in ("chosen", "booked") and prompt == "offer":
                state.verdicts.append(True)
            elif turn.no or state.offer.rows != turn.prompt.named_rows:
                state.verdicts.append(False)

    def review(self, turn: Hearing) -> None:
        """Rows stay on offer only while they meet the wishes, and any change calls for a new read-back."""
        domain, state = self._domain, turn.state
        if state.offer is NO_OFFER and not state.booking and domain.row_names.keys().isdisjoint(state.roles):
            return
        plan, offer = plan_of(domain, state), state.offer
        if not (search := search_of(domain, state, plan)):
            state.offer = NO_OFFER
            return
        if offer.phase == "booked" and plan.roles[0] in turn.corrected:
            search = self._start_afresh(turn, search)
        if not search.count:
            search = self._part_from_name(turn, search)
        if offer.task != plan.task:
            state.offer = NO_OFFER
        elif offer.phase in ("none", "listed"):
            if (row := self._picked_by_value(turn, search)) is not None:
                self._choose(turn, row)
            elif not domain.searched.isdisjoint(turn.changed):
                state.offer = NO_OFFER
        elif not offer.rows:  # a booking that the table no longer has
            state.offer = NO_OFFER if turn.changed else offer
        elif search.catalogue.missed(offer.rows[0], search.wishes):
            state.offer = NO_OFFER
        elif turn.changed:
            state.offer = offer._replace(phase="booked" if self._is_booked(state, offer.rows[0]) else "chosen")
        if state.booking and not state.offer.rows and search.count == 1 and self._is_booked(state, int(search.rows[0])):
            self.return_to_booking(turn)

    def return_to_booking(self, turn: Hearing) -> None:
        state = turn.state
        assert state.booking
        take_up(state, state.booking)
        turn.told.append(Act("stands"))
        turn.advance()

    def begin_move(self, turn: Hearing, wanted: Act) -> None:
        """The booking stands, while its day and its time are open again. To name only a time is to keep the day."""
        state = turn.state
        assert state.booking
        take_up(state, state.booking)
        when, cells = self._domain.catalogues[state.booking.task].index.when, state.booking.cells
        keeps_day = {self._domain.types.get(slot) for slot in wanted.inform if slot in when} == {"time"}
        for slot, cell in self._domain.tasks[state.booking.task].by_slot(cells).items():
            if slot in when and keeps_day and self._domain.types.get(slot) != "time":
                state.role(slot).wish = exactly(cell)
            elif slot in when:
                self._tracker.forget(turn, slot)
        state.gone, state.offer = (*state.gone, *((state.booking.task, row) for row in state.offer.rows)), NO_OFFER
        turn.advance()
        turn.hear_instead(wanted)

    def _is_booked(self, state: DialogueState, row: int) -> bool:
        """Whether the row and the values that no row holds are those of the booking."""
        plan = plan_of(self._domain, state)
        if not state.booking or state.booking[:2] != (plan.task, row):
            return False
        values, in_table = values_of(state, plan), self._domain.tasks[state.booking.task].match
        return all(values.get(role) == state.booking.values.get(role) for role in plan.roles if role not in in_table)

    def _choose(self, turn: Hearing, row: int) -> None:
        """To take a row that misses some wish is to give that wish up."""
        state = turn.state
        search = search_of(self._domain, state, plan_of(self._domain, state))
        if search is None or search.task.name != state.offer.task:  # in replay, under other concept policies
            return
        task = search.task
        for slot in search.catalogue.missed(row, search.wishes):
            self._tracker.forget(turn, slot)
            if slot in task.match and (cell := task.value(row, slot)):
                state.roles[slot].wish = exactly(self._domain.spelling(self._domain.concept_of[slot], cell) or cell)
        phase: Phase = "booked" if self._is_booked(state, row) else "chosen"
        turn.told += [Act("stands")] * (phase == "booked")
        state.offer = Offer(phase, task.name, (row,), state.offer.passed if search.count else ())
        turn.advance()

    def _picked_by_value(self, turn: Hearing, search: Search) -> int | None:
        """As in "the one at 7:30", where that is what the list said of just one row."""
        prompt, spoken_of = turn.prompt, turn.act.inform
        given = tuple([(slot, wish) for slot, wish in search.wishes if slot in spoken_of])
        if prompt.type != "offer" or turn.no or not any(slot in prompt.slots and wish.single for slot, wish in given):
            return None
        fitting = [row for row in prompt.rows if not search.catalogue.missed(row, given)]
        is_nearest = not prompt.total
        if len(fitting) != 1 or (is_nearest and search.count and fitting[0] not in search.rows):
            return None
        return fitting[0]

    def _start_afresh(self, turn: Hearing, search: Search) -> Search:
        """After a booking, another film does not have to be at the same time and price."""
        roles = self._domain.roles
        for slot, _ in search.wishes:
            if slot not in turn.act.inform and (slot not in roles or roles[slot].optional):
                self._tracker.forget(turn, slot)
                search = search.without(slot)
        return search

    def _part_from_name(self, turn: Hearing, search: Search) -> Search:
        """Where a row's name and the other wishes do not go together, whichever came later stands."""
        naming = search.task.naming
        if naming not in dict(search.wishes) or search.task.match.keys().isdisjoint(dict(search.wishes)):
            return search
        older = [slot for slot, _ in search.wishes if slot not in turn.changed]
        for slot in older if naming in turn.changed else [naming or ""]:
            self._tracker.forget(turn, slot)
            search = search.without(slot)
        return search

    def _hear_comparison(self, turn: Hearing, meaning: Meaning) -> None:
        """As in "the cheapest" and "anything later?". With nothing to be later than, that is an order too."""
        state, slot, upward = turn.state, meaning.slot or "", meaning.relation.startswith(">")
        search = search_of(self._domain, state, plan_of(self._domain, state))
        is_searched = search is not None and slot in search.task.spoken
        if search and is_searched and meaning.kind == "revise" and (limit := self._limit(state, search, slot, upward)):
            self._revise(turn, search, slot, bounded(cast(Relation, meaning.relation[0]), limit))
        elif slot in self._domain.searched:
            was_offered, state.order, state.offer = state.offer.rows, Order(slot, upward), Offer(task=state.offer.task)
            turn.advance()
            if search and (asked := turn.prompt.role) in search.task.match and asked not in state.known:
                self._tracker.commit(turn, asked or "", ANYTHING)  # "whichever is cheapest"
            elif search and is_searched and was_offered and meaning.kind == "order" and not turn.changed:
                search = search.without(slot) if dict(search.wishes).get(slot, OPEN).single else search
                for row in search.in_order(state.order)[:1].tolist():
                    self._choose(turn, row)

    def _limit(self, state: DialogueState, search: Search, slot: str, upward: bool) -> str | None:
        """The furthest that has been offered, or else what was wished for."""
        catalogue = search.catalogue
        if rows := [row for row in state.offer.rows if catalogue.task.value(row, slot)]:
            furthest = (max if upward else min)(rows, key=lambda row: catalogue.place(row, slot))
            return catalogue.task.value(furthest, slot)
        return wish.single if (wish := dict(search.wishes).get(slot)) else None

    def _revise(self, turn: Hearing, search: Search, slot: str, wish: Wish) -> None:
        """A time is revised within its day. If no row comes near, everything stays as it was."""
        domain, state, task = self._domain, turn.state, search.task
        wishes = {name: each for name, each in search.wishes if name != task.naming} | {slot: wish}
        if domain.types[slot] == "time":
            for day in [name for name in search.catalogue.when if domain.types[name] != "time"]:
                if len(days := {task.value(row, day) for row in state.offer.rows}) == 1 and (value := days.pop()):
                    wishes[day] = exactly(value)
        # "Earlier" means not much earlier, while "cheaper" has no such limit.
        order = Order(slot, wish.bounds[0][0] == "<" and domain.types[slot] != "money")
        revised = search.catalogue.search(tuple(wishes.items()))
        if not (revised.count or prompts.nearest(domain, replace(state, order=order, offer=NO_OFFER), revised)):
            turn.told.append(Act("no_match", task=task.name, wishes=wishes))
            turn.dealt_with = True
            return
        self._tracker.forget(turn, task.naming or "")
        for name, each in revised.wishes:
            if each != state.role(name).wish:
                self._tracker.forget(turn, name)
                self._tracker.commit(turn, name, each)
        state.order, state.offer = order, NO_OFFER
        turn.advance()
        if acts := prompts.listing(domain, state, revised) if revised.count != 1 else None:
            turn.told += acts[:-1]
            turn.ask(acts[-1])

    def _hear_refusal(self, turn: Hearing) -> None:
        """A turn that has changed no wish, and that may turn down what is on offer."""
        state, prompt, kinds = turn.state, turn.prompt.type, turn.kinds
        is_changing = state.booking is not None and state.offer.phase != "booked"
        lets_go = "skip" in kinds or (turn.no and prompt in ("read_back", "ask_change") and "another" not in kinds)
        is_declining = turn.no and prompt == "offer" and not turn.act.inform
        if is_changing and (lets_go or (is_declining and not turn.prompt.total)):
            self.return_to_booking(turn)
        elif state.offer.rows and ("another" in kinds or (is_declining and turn.prompt.total)):
            self._pass_over(turn)
        elif is_declining or (turn.no and prompt == "read_back") or "wrong" in kinds:
            turn.ask(Act("ask_change"))
        elif prompt == "ask_change" and (turn.no or turn.yes or "skip" in kinds):
            turn.dealt_with = True

    def _pass_over(self, turn: Hearing) -> None:
        """On to the next rows. After the last, the user hears so, and what was on offer stays."""
        domain, state, before = self._domain, turn.state, turn.state.offer
        search = search_of(domain, state, plan_of(domain, state))
        if search is None:
            return
        search = search.without(naming := search.task.naming or "")
        state.offer = Offer("none", before.task, (), (*before.passed, *before.rows))
        if acts := prompts.listing(domain, state, search):
            self._tracker.forget(turn, naming)
            turn.told += acts[:-1]
            turn.ask(acts[-1])
            turn.progress = True
            return
        state.offer = before if before.phase != "listed" else NO_OFFER
        turn.told.append(Act("no_more", total=search.count))
        turn.dealt_with = True
        if before.phase == "listed" and (turn.no or not search.count):
            turn.ask(Act("ask_change"))
