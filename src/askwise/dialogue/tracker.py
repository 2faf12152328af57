"""Keeps each role's record: what the user wishes, and how sure the agent is of that."""

from dataclasses import replace
from datetime import timedelta

from askwise.confirm import Observation
from askwise.dialogue import prompts
from askwise.dialogue.agent_acts import AboutSlot, AboutWishes, Check, Objection, Question, WhichRole
from askwise.dialogue.binding import candidates
from askwise.dialogue.confirmation import ANSWERS, Doubts, is_acceptable
from askwise.dialogue.meanings import paired_slots
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import NO_ROLE, DialogueState, Role
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.stays import MAX_NIGHTS
from askwise.domain.symbols import ANY, fold
from askwise.domain.types import ANY_DAY
from askwise.domain.wishes import ANYTHING, OPEN, Bound, Wish, exactly


def _observation(turn: UserTurn, role: str, slot: str) -> Observation:
    """The turn's value for a slot, as evidence about a role."""
    act, value = turn.act, turn.act.inform[slot]
    confidence = act.confidence.get(slot, 1) if act.confidence else 1
    runners = act.runners.get(slot, ()) if act.runners else ()
    verifying = turn.prompt.inform.get(role) if turn.prompt.type == "confirm_question" else None
    unsure = slot in act.doubted and (verifying != value or not confidence)  # said twice, it is meant
    return Observation(value, confidence, verifying, False, role != turn.prompt.role, runners, unsure)


class Tracker:
    """Without `context`, understanding names only a value's concept, and the tracker has to find its role."""

    def __init__(self, domain: Domain, doubts: Doubts, context: bool) -> None:
        self._domain, self._doubts, self._with_context = domain, doubts, context

    def hear(self, turn: UserTurn) -> None:
        """Roles of an open type are left to `OpenRoles`."""
        act = turn.act
        if turn.prompt.role not in self._domain.open_types:
            self._hear_answer(turn)
        for slot, value in act.refuse:
            if slot not in self._domain.open_types:
                self._refuse(turn, slot, self.as_refused(turn.state, slot, value))
        if act.inform:
            self._hear_values(turn)
        wrong = turn.kinds["wrong"].slot if "wrong" in turn.kinds else None
        if wrong in self._domain.roles and wrong not in act.inform:
            self._reopen(turn, wrong)
        if turn.changed:
            self._release_held(turn)
            self.apply_rules(turn)

    def accept_doubts(self, turn: UserTurn) -> None:
        """To offer is to take each value in doubt that is more likely than not, and to let the others go."""
        for name, role in turn.state.roles.items():
            if name in self._domain.open_types:  # such a value is taken only after a yes
                continue
            if role.pending and role.pending.value and is_acceptable(role.pending):
                self.commit(turn, name, (role.form or OPEN).led_by(role.pending.value))
            role.pending = None

    def commit(self, turn: UserTurn, slot: str, wish: Wish) -> None:
        """A range, a set or "any" adds to what was refused before, and a bound to the bound at the other end."""
        role, wish = turn.state.role(slot), self._resolved(turn, slot, wish)
        before, role.pending = role.wish, None
        if before is not OPEN and wish.value == ANY and not wish.among:
            bounds = wish.bounds + self._other_end(turn.state, slot, before, wish)
            wish = Wish(ANY, (), bounds, before.refused)
        elif wish.among and (among := tuple(value for value in wish.among if value not in before.refused)):
            wish = Wish(ANY, among) if among[1:] else exactly(among[0])
        if wish != before:
            role.wish = wish
            turn.changed.append(slot)
            if before.single is not None and wish.single is not None:
                turn.corrected.append(slot)
            turn.progress = True

    def forget(self, turn: UserTurn, slot: str) -> None:
        if role := turn.state.roles.get(slot):
            if role.wish != OPEN:
                turn.changed.append(slot)
            turn.state.roles[slot] = Role(asked=role.asked, given=role.given)

    def let_go(self, turn: UserTurn, slot: str) -> None:
        """The words that may have been meant otherwise count as never said."""
        role = turn.state.roles[slot]
        role.evidence, role.pending = [each for each in role.evidence if not each.unsure], None
        if role.evidence and role.wish.value is None:
            self.decide(turn, slot)

    def apply_rules(self, turn: UserTurn) -> None:
        """Where a rule is broken, the side that was given last is asked for again."""
        domain, state = self._domain, turn.state
        if domain.rules.roles.isdisjoint(turn.changed):
            return
        known = values_of(state, plan_of(domain, state))
        if breach := domain.rules.breach(known, state.now.date()):
            values = {role: known[role] for role in (*breach.later, *breach.earlier)}
            turn.tell(Objection("out_of_order" if breach.earlier else "impossible", values))
            side = max(filter(None, breach), key=lambda roles: max(state.roles[role].given for role in roles))
            day_alone = not breach.earlier or known[breach.later[0]] == known[breach.earlier[0]]
            for role in (reopened := side[-1:] if day_alone else side):
                self.forget(turn, role)
            turn.ask(Question("request", reopened[0]))
            turn.progress = False
        for checkout, checkin in domain.stays.items():
            first, last = (domain.scales[role].place(known.get(role, ""), ANY_DAY) for role in (checkin, checkout))
            if first and last and last - first > MAX_NIGHTS:
                turn.tell(Objection("stay_too_long", {checkout: known[checkout]}))
                self.forget(turn, checkout)
                turn.ask(Question("request", checkout))

    def take(self, turn: UserTurn, slot: str, wish: Wish, heard: Observation) -> None:
        """Add to a role's evidence. A wish that contradicts a committed one reopens the role."""
        role = turn.state.role(slot)
        role.given, turn.dealt_with = turn.state.turns, True
        form = wish if wish.bounds or wish.among else None
        if form != (role.form and role.form.led_by(wish.lead or ANY)):
            role.evidence = []
        stands = role.wish.value is not None and role.wish[:3] == self._resolved(turn, slot, wish)[:3]
        heard.reopens = bool(role.wish.value and role.evidence and not stands)
        heard.unsure = heard.unsure and not stands
        role.evidence.append(heard)
        role.form = form
        if stands:
            role.pending = None
        else:
            turn.progress = True
            self.decide(turn, slot)

    def decide(self, turn: UserTurn, slot: str) -> None:
        """Commit what a role's evidence settles, or else leave the role in doubt.

        Words that may not have been meant as a wish leave the earlier wish standing until they are checked, and so
        does a dictated value, whose check nothing can pass over.
        """
        role = turn.state.roles[slot]
        decision = self._doubts.decide(slot, role.evidence)
        if decision.action == "submit" and decision.value is not None and self.can_take(slot, exactly(decision.value)):
            self.commit(turn, slot, (role.form or OPEN).led_by(decision.value))
            return
        role.pending = replace(decision, action="ask", value=None) if decision.action == "submit" else decision
        if not role.is_unsure and slot not in self._domain.open_types:
            role.wish = Wish(refused=role.wish.refused) if role.wish.refused else OPEN

    def would_replace(self, turn: UserTurn, role: str, slot: str) -> bool:
        """Whether the turn's value for a slot outweighs, without a check, all that has been heard of the role."""
        heard = replace(_observation(turn, role, slot), reopens=True)
        heard.heard = self._spell(turn.state, role, turn.act.inform[slot], is_guess=False)
        decision = self._doubts.decide(role, [*turn.state.roles.get(role, NO_ROLE).evidence, heard])
        return decision.action == "submit" and decision.value == heard.heard

    def can_take(self, slot: str, wish: Wish) -> bool:
        """A row settles what a search leaves open. A role that is in no table, or that decides the way, cannot wait."""
        domain = self._domain
        if wish.single is not None or (slot in domain.searched and slot not in domain.graph.deciding):
            return True
        return wish == ANYTHING and domain.roles[slot].optional

    def _resolved(self, turn: UserTurn, slot: str, wish: Wish) -> Wish:
        """Evidence is about words such as "Friday", which a recogniser confuses. A wish is about the date.

        Said on a Friday that has nothing left, it is about the next one. A stay's last day comes after its first.
        """
        domain, state = self._domain, turn.state
        if checkin := state.roles.get(domain.stays.get(slot, ""), NO_ROLE).wish.single:
            return domain.resolved_after(slot, wish, checkin, state.now.date())
        dated = domain.resolved(slot, wish, today := state.now.date())
        if dated != wish and dated.single == str(today) and domain.scales[slot].is_weekly(wish.single or ""):
            task = plan_of(domain, state).task
            if (
                task
                and slot in domain.tasks[task].spoken
                and not domain.inventories[task].at(state.now).search(((slot, dated),)).count
            ):
                return domain.resolved(slot, wish, today + timedelta(1))
        return dated

    def _hear_answer(self, turn: UserTurn) -> None:
        prompt = turn.prompt
        if isinstance(prompt, Check) and prompt.role:
            self._hear_check(turn, prompt.role, prompt.wish)
        elif isinstance(prompt, WhichRole):
            self._hear_role(turn)
        elif turn.kinds and prompt.role and prompt.role not in turn.act.inform:
            self._hear_option(turn, prompt.role)

    def _hear_check(self, turn: UserTurn, slot: str, wish: Wish) -> None:
        state, act, value = turn.state, turn.act, wish.lead or ANY
        role = state.role(slot)
        if role.is_unsure:
            self._hear_if_meant(turn, slot, wish)
        elif turn.yes or turn.no:
            state.repeats += turn.no or any(each.verifying == value for each in role.evidence)
            turn.advance()
            # A manager may verify any value. A no to one that the user never wished for changes nothing.
            is_about_wish = role.wish.lead in (None, self._resolved(turn, slot, exactly(value)).value)
            if turn.yes or is_about_wish:
                role.evidence.append(Observation(ANSWERS[act.type], act.type_confidence, value))
                self.decide(turn, slot)

    def _hear_if_meant(self, turn: UserTurn, slot: str, wish: Wish) -> None:
        """Any answer but a yes lets the unsure value go."""
        act, role = turn.act, turn.state.roles[slot]
        if turn.yes and act.type_confidence > 0.5 and act.inform.get(slot, wish.lead) == wish.lead:
            role.evidence, role.form = [], None
            self.commit(turn, slot, wish._replace(refused=()))  # a refusal beside it is heard next
        elif turn.yes or turn.no or "skip" in turn.kinds or slot in (*act.inform, *dict(act.refuse)):
            self.let_go(turn, slot)
        else:
            return
        turn.advance()

    def _hear_option(self, turn: UserTurn, role: str) -> None:
        """An answer that holds no value: "the second one", "yes" to a guess, or "never mind"."""
        options, record = turn.prompt.options, turn.state.role(role)
        guessed = turn.prompt.type == "select"
        if "choose" in turn.kinds:
            value = turn.choice(options)
        elif turn.yes and len(options) == 1:
            value = options[0]
        elif "skip" in turn.kinds and record.wish.value is None and self.can_take(role, ANYTHING):
            value = ANY
        else:
            value = None
            turn.dealt_with |= "skip" in turn.kinds or (turn.no and record.wish.value is not None)
            for option in options if turn.no and guessed and record.wish.value is None else ():
                self._refuse(turn, role, option)
        if value is not None:
            self._hear_wish(turn, role, exactly(value), Observation(value, turn.act.type_confidence))

    def _hear_role(self, turn: UserTurn) -> None:
        """The user says which role a correction was for. Anything else lets it go."""
        domain, roles = self._domain, turn.prompt.options
        role = turn.choice(roles)
        # A month and a day are corrected together.
        side = next((pair for pair in domain.rules.dates if role in pair), (role,))
        for concept in [name for name in turn.state.roles if name in domain.concepts and name not in domain.roles]:
            held = turn.state.roles.pop(concept)
            for slot in [each for each in side if each in domain.roles_of[concept]]:
                self._take_held(turn, slot, held)
        turn.dealt_with = True

    def _hear_values(self, turn: UserTurn) -> None:
        domain, state, act = self._domain, turn.state, turn.act
        taken: list[str] = []
        for slot, value in act.inform.items():
            if slot in domain.open_types:
                continue
            wish, concept = act.wish(slot), domain.concept_of.get(slot, slot)
            roles = [slot]
            if concept in domain.concepts and (slot not in domain.roles or not self._with_context):
                self._release_held(turn)
                roles = candidates(domain, state, concept, domain.spelling(concept, value) or value, taken)
            if len(roles) == 1:
                self._hear_wish(turn, roles[0], wish, _observation(turn, roles[0], slot))
                taken += roles
            elif (spelled := domain.spelling(concept, value)) and wish.single:
                confidence = act.confidence.get(slot, 1) if act.confidence else 1
                state.role(concept).evidence.append(Observation(spelled, confidence, unprompted=True))
                turn.advance()
                if roles:
                    turn.ask(WhichRole("which_role", concept, spelled, tuple(roles)))

    def _hear_wish(self, turn: UserTurn, slot: str, wish: Wish, heard: Observation) -> None:
        if turn.prompt.type == "select" and wish == ANYTHING and slot == turn.prompt.role:  # "either"
            options = turn.prompt.options
            wish = Wish(ANY, options) if len(options) > 1 and self.can_take(slot, ANYTHING) else exactly(options[0])
        spelled = self.spelled(turn.state, slot, wish, is_guess=bool(heard.runners))
        if spelled and self.can_take(slot, spelled):
            heard.heard = spelled.lead
            self.take(turn, slot, spelled, heard)
        elif spelled == ANYTHING and turn.state.role(slot).wish.single:  # it has a value, which will do
            turn.dealt_with = True
        elif meant := (spelled and spelled.among) or tuple(value for value, _ in heard.runners if value != ANY):
            said = "" if spelled else wish.lead or ANY
            turn.ask(Question("select", slot, meant[: prompts.MAX_GUESSES], said=said))
        else:
            turn.tell(AboutSlot("needs_one", slot) if spelled else Objection("invalid", {slot: wish.lead or ANY}))
            turn.dealt_with = True
            if slot in self._domain.roles:
                turn.ask(prompts.question(self._domain, turn.state, slot, with_examples=True))

    def spelled(self, state: DialogueState, slot: str, wish: Wish, is_guess: bool = False) -> Wish | None:
        """The wish as the domain spells its values, or None if one is no value."""
        if not (wish.among or wish.bounds):
            return exactly(value) if (value := self._spell(state, slot, wish.value or ANY, is_guess)) else None
        among = tuple(self._spell(state, slot, value, is_guess) for value in wish.among)
        bounds = tuple((relation, self._spell(state, slot, value, is_guess)) for relation, value in wish.bounds)
        is_whole = all(among) and all(value for _, value in bounds) and (slot in self._domain.scales or not bounds)
        if not is_whole:
            return None
        # On a Saturday, "Saturday" and "today" are no alternatives.
        is_one = among and self._domain.resolved(slot, Wish(ANY, among), state.now.date()).single
        return exactly(among[0]) if is_one else Wish(ANY, among, bounds)

    def _spell(self, state: DialogueState, slot: str, value: str, is_guess: bool) -> str:
        """The domain's spelling, or nothing if it is no value. A search can be for any point of a scale."""
        domain = self._domain
        if own := ANY if value == ANY else domain.spelling(domain.concept_of.get(slot, slot), value):
            return own
        scale = domain.scales.get(slot) if slot in domain.takes_any_point and not is_guess else None
        return value if scale and scale.place(value, state.now.date()) is not None else ""

    def as_refused(self, state: DialogueState, slot: str, value: str) -> str:
        """The domain's spelling. After "next week", "not Tuesday" is about the Tuesday of that week."""
        value = self._domain.spelling(self._domain.concept_of.get(slot, slot), value) or value
        scale, wished = self._domain.scales.get(slot), state.roles.get(slot, NO_ROLE).wish.wanted
        if not scale or scale.type != "date" or not scale.is_weekly(value):
            return value
        return next((each for each in wished if scale.weekday(each) == scale.weekday(value)), value)

    def _refuse(self, turn: UserTurn, slot: str, value: str) -> None:
        state = turn.state
        role = state.role(slot)
        is_in_doubt = role.pending is not None and not role.is_unsure and fold(role.pending.value or "") == fold(value)
        value = self._resolved(turn, slot, exactly(value)).value or value
        wish, refused = role.wish, fold(value)
        if is_in_doubt or refused == fold(wish.single or ""):
            self.forget(turn, slot)
            role, wish = state.roles[slot], Wish(refused=wish.refused)
        if wish.single is None and value not in wish.refused:
            among = tuple(each for each in wish.among if fold(each) != refused)
            role.wish = (
                exactly(among[0]) if len(among) == 1 else wish._replace(among=among, refused=(*wish.refused, value))
            )
            turn.changed.append(slot)
            turn.progress = True
        turn.dealt_with = True

    def echo(self, turn: UserTurn) -> None:
        """Say what was taken without a check, so that the user can object. A date is said whole."""
        domain, roles = self._domain, turn.state.roles
        plan = plan_of(domain, turn.state)
        checked = turn.prompt.role if turn.prompt.type == "confirm_question" and not turn.no else None
        paired = paired_slots(turn.state.alternatives) if turn.act.alternatives else ()  # these have their own echo
        dates = [role for pair in domain.rules.dates if {*pair} & {*turn.changed} for role in pair]
        left_out = checked, *domain.open_types, *paired
        wishes = {
            slot: wish
            for slot in (*dates, *turn.changed)
            if slot not in left_out
            and slot in roles
            and (plan.task is None or plan.task in domain.tasks_of.get(slot, ()))
            and ((wish := roles[slot].wish).lead not in (None, ANY) or wish.refused)
        }
        if wishes:
            turn.tell(AboutWishes("noted", wishes))

    def _reopen(self, turn: UserTurn, role: str) -> None:
        self.forget(turn, role)
        turn.ask(prompts.question(self._domain, turn.state, role))
        turn.progress = True

    def _release_held(self, turn: UserTurn) -> None:
        """A value that came before the graph had reached any role of its concept goes to the first one."""
        domain, state = self._domain, turn.state
        if domain.graph.only_plan or (turn.due and turn.due.type == "which_role"):
            return
        for concept in [name for name in state.roles if name in domain.concepts and name not in domain.roles]:
            known, way = state.known, plan_of(domain, state).roles
            if waiting := [role for role in way if domain.concept_of[role] == concept and role not in known]:
                self._take_held(turn, waiting[0], state.roles.pop(concept))

    def _take_held(self, turn: UserTurn, slot: str, held: Role) -> None:
        for each in held.evidence:
            self._hear_wish(turn, slot, exactly(each.heard or ANY), each)

    def _other_end(self, state: DialogueState, slot: str, before: Wish, wish: Wish) -> tuple[Bound, ...]:
        if len(wish.bounds) != 1:
            return ()
        scale, (relation, _) = self._domain.scales[slot], wish.bounds[0]
        return tuple(
            bound
            for bound in before.bounds
            if bound[0][0] != relation[0] and wish.allows(bound[1], scale, state.now.date())
        )
