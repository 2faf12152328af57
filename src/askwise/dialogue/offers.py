"""What becomes of the rows on offer when the user chooses, declines or revises, or changes a wish."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.agent_acts import ASK_CHANGE, AboutWishes, Listing, NoMore, Remark
from askwise.dialogue.frames import take_up
from askwise.dialogue.operations import withdraw
from askwise.dialogue.situation import inventory_of, plan_of, search_of, values_of
from askwise.dialogue.state import NO_OFFER, NO_ROLE, Booking, DialogueState, Offer
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.index import Order
from askwise.domain.option import Option
from askwise.domain.search import Search
from askwise.domain.types import ANY_DAY
from askwise.domain.wishes import ANYTHING, OPEN, Relation, Wish, bounded, exactly


class Offers:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear_choice(self, turn: UserTurn) -> None:
        """Before the turn's values are heard, since "the second one, for three" is about the list as it was."""
        rows, kinds = turn.state.offer.rows, turn.kinds
        if rows != turn.prompt.rows:  # in replay, under other concept policies
            return
        takes_any = "skip" in kinds or (len(rows) == 1 and (turn.yes or self._domain.booking_slot in turn.act.request))
        row = turn.choice(rows) if "choose" in kinds else rows[0] if takes_any else None
        if row is not None and not turn.no:
            self._choose(turn, row)

    def hear(self, turn: UserTurn) -> None:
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
        if state.offer.phase in ("listed", "chosen") and turn.facts.has_rows:
            self._drop_what_has_gone(turn)
        if prompt in ("offer", "read_back"):
            if state.offer.phase in ("chosen", "booked") and prompt == "offer":
                state.verdicts.append(True)
            elif turn.no or state.offer.rows != turn.prompt.named_rows:
                state.verdicts.append(False)

    def review(self, turn: UserTurn) -> None:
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
        if any(each.task != plan.task for each in (*offer.rows, *offer.passed)):
            state.offer = NO_OFFER
        elif offer.phase in ("none", "listed"):
            if (row := self._picked_by_value(turn, search)) is not None:
                self._choose(turn, row)
            elif not domain.searched.isdisjoint(turn.changed):
                state.offer = NO_OFFER
        elif domain.missed(offer.rows[0], search.wishes):
            state.offer = NO_OFFER
        elif turn.changed:
            state.offer = offer._replace(phase="booked" if self._is_booked(state, offer.rows[0]) else "chosen")
        if state.booking and not state.offer.rows and search.count == 1 and self._is_booked(state, search.first()[0]):
            self.return_to_booking(turn)

    def return_to_booking(self, turn: UserTurn) -> None:
        state = turn.state
        assert state.booking
        take_up(state, state.booking)
        turn.tell(Remark("stands"))
        turn.advance()

    def begin_move(self, turn: UserTurn, wanted: Act) -> None:
        """The booking stands, while its day and its time are open again."""
        state, booking = turn.state, turn.state.booking
        assert booking
        take_up(state, booking)
        for slots in self._when_slots(booking):
            for slot in slots:
                self._tracker.forget(turn, slot)
        if not (booking.is_partial or self._domain.tasks[booking.task].spec.stay):  # a stay may keep its first night
            state.gone += (booking.option,)
        state.offer, state.is_moving = NO_OFFER, True
        turn.advance()
        turn.hear_instead(wanted)

    def hear_move(self, turn: UserTurn) -> None:
        """Before the turn's values. To name only a time keeps the booking's day, and to name neither keeps both.

        In a stay, the first day and the last take their places.
        """
        state, booking, given = turn.state, turn.state.booking, turn.act.inform
        if not booking or not given:
            return
        if not self._domain.tasks[booking.task].spoken.keys() >= given.keys():  # the same row will do for a new party
            state.gone = tuple(each for each in state.gone if each.key != booking.option.key)
        days, times = self._when_slots(booking)
        wishes = tuple(
            (slot, self._domain.resolved(slot, turn.act.wish(slot), state.now.date()))
            for slot in turn.prompt.slots
            if slot in given
        )
        is_pick = wishes and any(not self._domain.missed(row, wishes) for row in turn.prompt.rows)
        is_open = all(state.roles.get(slot, NO_ROLE).wish == OPEN for slot in (*days, *times))
        if is_open and not is_pick and given.keys().isdisjoint(days):
            held = booking.values | booking.option.cells
            for slot in (*days, *times) if given.keys().isdisjoint(times) else days:
                if slot in held:
                    state.role(slot).wish = exactly(held[slot])

    def _when_slots(self, booking: Booking) -> tuple[Sequence[str], Sequence[str]]:
        """Those of the day and those of the time, or those of a stay's first day and of its last."""
        if stay := self._domain.tasks[booking.task].spec.stay:
            return stay[:1], stay[1:]
        when = self._domain.inventories[booking.task].layout.when
        times = [slot for slot in when if self._domain.types.get(slot) == "time"]
        return [slot for slot in when if slot not in times], times

    def _drop_what_has_gone(self, turn: UserTurn) -> None:
        """Time, an edit of the table or another caller may have taken an option, or the user may now need more."""
        state, rows = turn.state, turn.state.offer.rows
        inventory = inventory_of(self._domain, state, rows[0].task)
        left = [row for row in rows if inventory.has(row) or self.is_held(state, row)]
        if not left and {*turn.changed}.isdisjoint(inventory.layout.task.demand_roles):
            withdraw(turn)
        elif len(left) < len(rows):
            state.offer, turn.dealt_with = NO_OFFER, True

    def _is_booked(self, state: DialogueState, row: Option) -> bool:
        """Whether booking the option would change nothing, not even a note."""
        return state.booking is not None and state.booking.notes == state.notes and self.is_held(state, row)

    def is_held(self, state: DialogueState, row: Option) -> bool:
        """Whether the option, and the values that no row holds, are those of the booking."""
        domain, booking = self._domain, state.booking
        if not booking or (booking.task, booking.option.key) != (row.task, row.key):
            return False
        if row != booking.option and row != inventory_of(domain, state, row.task).listed(booking.option):
            return False
        plan, in_table = plan_of(domain, state), domain.tasks[booking.task].match
        values = values_of(state, plan)
        return all(values.get(role) == booking.values.get(role) for role in plan.roles if role not in in_table)

    def _choose(self, turn: UserTurn, row: Option) -> None:
        """To take an option that misses some wish is to give that wish up."""
        domain, state = self._domain, turn.state
        search = search_of(domain, state)
        if search is None or search.task.name != row.task:  # in replay, under other concept policies
            return
        for slot in domain.missed(row, search.wishes):
            self._tracker.forget(turn, slot)
            if slot in search.task.match and (cell := row.cells.get(slot)):
                state.roles[slot].wish = exactly(domain.spelling(domain.concept_of[slot], cell) or cell)
        is_booked = self._is_booked(state, row)
        if is_booked:
            turn.tell(Remark("stands"))
        state.offer = Offer("booked" if is_booked else "chosen", (row,), state.offer.passed if search.count else ())
        turn.advance()

    def _picked_by_value(self, turn: UserTurn, search: Search) -> Option | None:
        """As in "the one at 7:30", where that is what the list said of just one row."""
        domain, prompt = self._domain, turn.prompt
        given = tuple([(slot, wish) for slot, wish in search.wishes if slot in turn.act.inform])
        if not isinstance(prompt, Listing) or turn.no:
            return None
        if not any(slot in prompt.slots and wish.single for slot, wish in given):
            return None
        fitting = [row for row in turn.state.offer.rows if not domain.missed(row, given)]
        is_nearest = not prompt.total
        if len(fitting) != 1 or (is_nearest and search.count and domain.missed(fitting[0], search.wishes)):
            return None
        return fitting[0]

    def _start_afresh(self, turn: UserTurn, search: Search) -> Search:
        """After a booking, another film does not have to be at the same time and price."""
        roles = self._domain.roles
        for slot, _ in search.wishes:
            if slot not in turn.act.inform and (slot not in roles or roles[slot].optional):
                self._tracker.forget(turn, slot)
                search = search.without(slot)
        return search

    def _part_from_name(self, turn: UserTurn, search: Search) -> Search:
        """Where a row's name and the other wishes do not go together, whichever came later stands."""
        naming = search.task.naming
        if naming not in dict(search.wishes) or search.task.match.keys().isdisjoint(dict(search.wishes)):
            return search
        older = [slot for slot, _ in search.wishes if slot not in turn.changed]
        for slot in older if naming in turn.changed else [naming or ""]:
            self._tracker.forget(turn, slot)
            search = search.without(slot)
        return search

    def _hear_comparison(self, turn: UserTurn, meaning: Meaning) -> None:
        """As in "the cheapest" and "anything later?". With nothing to be later than, that is an order too."""
        state, slot, upward = turn.state, meaning.slot or "", meaning.relation.startswith(">")
        search = search_of(self._domain, state)
        is_searched = search is not None and slot in search.task.spoken
        if search and is_searched and meaning.kind == "revise" and (limit := self._limit(state, search, slot, upward)):
            self._revise(turn, search, slot, bounded(cast(Relation, meaning.relation[0]), limit))
        elif slot in self._domain.searched:
            was_offered, state.order, state.offer = state.offer.rows, Order(slot, upward), NO_OFFER
            turn.advance()
            if search and (asked := turn.prompt.role) in search.task.match and asked not in state.known:
                self._tracker.commit(turn, asked or "", ANYTHING)  # "whichever is cheapest"
            elif search and is_searched and was_offered and meaning.kind == "order" and not turn.changed:
                search = search.without(slot) if dict(search.wishes).get(slot, OPEN).single else search
                for row in search.first(1, state.order):
                    self._choose(turn, row)

    def _limit(self, state: DialogueState, search: Search, slot: str, upward: bool) -> str | None:
        """The furthest value that has been offered, or else what was wished for."""
        scale = self._domain.scales[slot]
        places = {cell: scale.place(cell, ANY_DAY) for row in state.offer.rows if (cell := row.cells.get(slot))}
        if offered := {cell: place for cell, place in places.items() if place is not None}:
            return (max if upward else min)(offered, key=offered.__getitem__)
        return wish.single if (wish := dict(search.wishes).get(slot)) else None

    def _revise(self, turn: UserTurn, search: Search, slot: str, wish: Wish) -> None:
        """A time is revised within its day. If no row comes near, everything stays as it was."""
        domain, state, task = self._domain, turn.state, search.task
        wishes = {name: each for name, each in search.wishes if name != task.naming} | {slot: wish}
        if domain.types[slot] == "time":
            for day in [name for name in search.inventory.layout.when if domain.types[name] != "time"]:
                if len(days := {row.cells.get(day) for row in state.offer.rows}) == 1 and (value := days.pop()):
                    wishes[day] = exactly(value)
        # "Earlier" means not much earlier, while "cheaper" has no such limit.
        order = Order(slot, wish.bounds[0][0] == "<" and domain.types[slot] != "money")
        revised = search.inventory.search(tuple(wishes.items()))
        if not (revised.count or prompts.nearest(domain, replace(state, order=order, offer=NO_OFFER), revised)):
            turn.tell(AboutWishes("no_match", wishes))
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
            turn.tell(*acts[:-1])
            turn.ask(acts[-1])

    def _hear_refusal(self, turn: UserTurn) -> None:
        """A turn that has changed no wish, and that may turn down what is on offer."""
        state, prompt, kinds = turn.state, turn.prompt.type, turn.kinds
        is_changing = state.booking is not None and state.offer.phase != "booked"
        lets_go = "skip" in kinds or (turn.no and prompt in ("read_back", "ask_change") and "another" not in kinds)
        is_declining = turn.no and prompt == "offer" and not turn.act.inform
        were_matches = isinstance(turn.prompt, Listing) and turn.prompt.total > 0
        if is_changing and (lets_go or (is_declining and not were_matches)):
            self.return_to_booking(turn)
        elif state.offer.rows and ("another" in kinds or (is_declining and were_matches)):
            self._offer_others(turn)
        elif is_declining or (turn.no and prompt == "read_back") or "wrong" in kinds:
            turn.ask(ASK_CHANGE)
        elif prompt == "ask_change" and (turn.no or turn.yes or "skip" in kinds):
            turn.dealt_with = True

    def _offer_others(self, turn: UserTurn) -> None:
        """Go on to the next rows. After the last, the user hears so, and what was on offer stays."""
        domain, state, before = self._domain, turn.state, turn.state.offer
        search = search_of(domain, state)
        if search is None:
            return
        search = search.without(naming := search.task.naming or "")
        state.offer = Offer("none", (), (*before.passed, *before.rows))
        if acts := prompts.listing(domain, state, search):
            self._tracker.forget(turn, naming)
            turn.tell(*acts[:-1])
            turn.ask(acts[-1])
            turn.progress = True
            return
        state.offer = before if before.phase != "listed" else state.offer  # the next offer is a whole list again
        turn.tell(NoMore("no_more", search.count))
        turn.dealt_with = True
        if before.phase == "listed" and (turn.no or not search.count):
            turn.ask(ASK_CHANGE)
