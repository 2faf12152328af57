"""Keeps each role's record: what the user wishes, and how sure the agent is of that."""

from dataclasses import replace

from askwise.confirm import Observation
from askwise.dialogue import prompts
from askwise.dialogue.acts import Act
from askwise.dialogue.binding import candidates
from askwise.dialogue.confirmation import ANSWERS, Confirmation, is_acceptable, verified
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import DialogueState, Role
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, fold
from askwise.domain.wishes import ANYTHING, OPEN, Bound, Wish, exactly


class Tracker:
    """Without a `confirmation` it commits what it last heard."""

    def __init__(self, domain: Domain, confirmation: Confirmation | None) -> None:
        self._domain, self._confirmation = domain, confirmation
        self._with_context = confirmation is None or confirmation.context

    def hear(self, turn: Hearing) -> None:
        """Roles of an open type are left to `OpenRoles`."""
        act = turn.act
        if turn.prompt.role not in self._domain.open_types:
            self._hear_answer(turn)
        for slot, value in act.refuse:
            if slot not in self._domain.open_types:
                self._refuse(turn, slot, value)
        if act.inform:
            self._hear_values(turn)
        if (
            "wrong" in turn.kinds
            and (role := turn.kinds["wrong"].slot) in self._domain.roles
            and role not in act.inform
        ):
            self._reopen(turn, role)
        if turn.changed:
            self._release_held(turn)
            self.apply_rules(turn)
        if turn.changed and (act.inform or act.refuse):
            self._echo(turn)

    def accept_doubts(self, turn: Hearing) -> None:
        """To offer is to take each value in doubt that is more likely than not, and to let the others go."""
        for name, role in turn.state.roles.items():
            if role.pending and role.pending.value and is_acceptable(role.pending):
                self.commit(turn, name, (role.form or OPEN).led_by(role.pending.value))
            role.pending = None

    def commit(self, turn: Hearing, slot: str, wish: Wish) -> None:
        """A range, a set or "any" adds to what was refused before, and a bound to the bound at the other end."""
        role = turn.state.role(slot)
        before, role.pending, role.guess = role.wish, None, None
        if before is not OPEN and wish.value == ANY and not wish.among:
            bounds = wish.bounds + self._other_end(turn.state, slot, before, wish)
            wish = Wish(ANY, (), bounds, before.refused)
        elif among := tuple(value for value in wish.among if value not in before.refused):
            wish = Wish(ANY, among) if among[1:] else exactly(among[0])
        if wish != before:
            role.wish = wish
            turn.changed.append(slot)
            turn.corrected += [slot] * (before.single is not None and wish.single is not None)
            turn.progress = True

    def forget(self, turn: Hearing, slot: str) -> None:
        if role := turn.state.roles.get(slot):
            turn.changed += [slot] * (role.wish != OPEN)
            turn.state.roles[slot] = Role(asked=role.asked, given=role.given)

    def apply_rules(self, turn: Hearing) -> None:
        """Where a rule is broken, the side that was given last is asked for again."""
        domain, state = self._domain, turn.state
        if domain.rules.roles.isdisjoint(turn.changed):
            return
        known = values_of(state, plan_of(domain, state))
        if breach := domain.rules.breach(known, state.now.date()):
            values = {role: known[role] for role in (*breach.later, *breach.earlier)}
            turn.told.append(Act("out_of_order" if breach.earlier else "impossible", values))
            side = max(filter(None, breach), key=lambda roles: max(state.roles[role].given for role in roles))
            day_alone = not breach.earlier or known[breach.later[0]] == known[breach.earlier[0]]
            for role in (reopened := side[-1:] if day_alone else side):
                self.forget(turn, role)
            turn.ask(Act("request", {}, reopened[:1]))
            turn.progress = False

    def take(self, turn: Hearing, slot: str, wish: Wish, heard: Observation) -> None:
        """A wish that contradicts a committed one reopens its role."""
        role = turn.state.role(slot)
        role.given, turn.dealt_with = turn.state.turns, True
        if self._confirmation is None:
            self.commit(turn, slot, wish)
            return
        form = wish if wish.bounds or wish.among else None
        if form != (role.form and role.form.led_by(wish.lead or ANY)):
            role.evidence = []
        stands = role.wish.value is not None and role.wish._replace(refused=()) == wish
        role.evidence.append(
            replace(heard, reopens=True) if role.wish.value and role.evidence and not stands else heard
        )
        role.form = form
        if not stands:
            turn.progress = True
            self._decide(turn, slot)

    def _hear_answer(self, turn: Hearing) -> None:
        prompt, checked = turn.prompt, turn.state.roles.get(turn.prompt.role or "")
        if prompt.type == "confirm_question" and checked and checked.guess:
            self._hear_about_guess(turn, checked, checked.guess)
        elif prompt.type == "confirm_question":
            self._hear_check(turn)
        elif prompt.type == "which_role":
            self._hear_role(turn)
        elif turn.kinds and prompt.request and prompt.request[0] not in turn.act.inform:
            self._hear_option(turn, prompt.request[0])

    def _decide(self, turn: Hearing, slot: str) -> None:
        assert self._confirmation
        role = turn.state.roles[slot]
        decision = self._confirmation.decide(self._domain, slot, role)
        if decision.action == "submit" and decision.value is not None and self._can_take(slot, exactly(decision.value)):
            self.commit(turn, slot, (role.form or OPEN).led_by(decision.value))
        else:
            role.wish = Wish(refused=role.wish.refused) if role.wish.refused else OPEN
            role.pending = replace(decision, action="ask", value=None) if decision.action == "submit" else decision

    def _hear_check(self, turn: Hearing) -> None:
        if not (question := verified(turn.prompt)) or not (turn.yes or turn.no):
            return
        (slot, value), state = question, turn.state
        role = state.role(slot)
        state.strain += turn.no or any(each.verifying == value for each in role.evidence)
        turn.advance()
        if self._confirmation:
            role.evidence.append(Observation(ANSWERS[turn.act.type], turn.act.type_confidence, value))
            self._decide(turn, slot)
        elif turn.no and role.wish.lead == value:
            self.forget(turn, slot)
        elif turn.yes and role.wish.lead != value:
            self._hear_wish(turn, slot, exactly(value), Observation(value))

    def _hear_about_guess(self, turn: Hearing, role: Role, wish: Wish) -> None:
        """It is put again until it is answered. After a no, what stood before the guess still does."""
        slot, value = turn.prompt.role or "", wish.lead or ANY
        if turn.yes or turn.no or slot in (*turn.act.inform, *dict(turn.act.refuse)):
            role.guess = None
            turn.advance()
        if turn.yes and turn.act.type_confidence > 0.5 and turn.act.inform.get(slot, value) == value:
            role.evidence, role.form = [], None
            self.commit(turn, slot, wish)

    def _hear_option(self, turn: Hearing, role: str) -> None:
        """An answer that holds no value: "the second one", "yes" to a guess, or "never mind"."""
        options, record = turn.prompt.options, turn.state.role(role)
        guessed = turn.prompt.type == "select"
        if "choose" in turn.kinds:
            value = turn.choice(options)
        elif turn.yes and len(options) == 1:
            value = options[0]
        elif "skip" in turn.kinds and record.wish.value is None and self._can_take(role, ANYTHING):
            value = ANY
        else:
            value = None
            turn.dealt_with |= "skip" in turn.kinds or (turn.no and record.wish.value is not None)
            for option in options if turn.no and guessed and record.wish.value is None else ():
                self._refuse(turn, role, option)
        if value is not None:
            self._hear_wish(turn, role, exactly(value), Observation(value, turn.act.type_confidence))

    def _hear_role(self, turn: Hearing) -> None:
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

    def _hear_values(self, turn: Hearing) -> None:
        domain, state, act, taken = self._domain, turn.state, turn.act, list[str]()
        for slot, value in act.inform.items():
            if slot in domain.open_types:
                continue
            wish, concept = act.wish(slot), domain.concept_of.get(slot, slot)
            confidence = act.confidence.get(slot, 1) if act.confidence else 1
            runners = act.runners.get(slot, ()) if act.runners else ()
            roles = [slot]
            if concept in domain.concepts and (slot not in domain.roles or not self._with_context):
                self._release_held(turn)
                roles = candidates(domain, state, concept, domain.spelling(concept, value) or value, taken)
            if len(roles) == 1:
                verifying = turn.prompt.inform.get(roles[0]) if turn.prompt.type == "confirm_question" else None
                heard = Observation(value, confidence, verifying, False, roles[0] != turn.prompt.role, runners)
                is_doubted = slot in act.doubted and (verifying != value or not confidence)  # said twice, it is meant
                self._hear_wish(turn, roles[0], wish, heard, is_doubted)
                taken += roles
            elif (spelled := domain.spelling(concept, value)) and wish.single:
                state.role(concept).evidence.append(Observation(spelled, confidence, unprompted=True))
                turn.advance()
                if roles:
                    turn.ask(Act("which_role", {concept: spelled}, options=tuple(roles)))

    def _hear_wish(self, turn: Hearing, slot: str, wish: Wish, heard: Observation, is_doubted: bool = False) -> None:
        if turn.prompt.type == "select" and wish == ANYTHING and slot == turn.prompt.role:  # "either"
            options = turn.prompt.options
            wish = Wish(ANY, options) if len(options) > 1 and self._can_take(slot, ANYTHING) else exactly(options[0])
        spelled = self._spelled(turn.state, slot, wish, is_guess=bool(heard.runners))
        if spelled and self._can_take(slot, spelled) and is_doubted and spelled != turn.state.role(slot).wish:
            role = turn.state.role(slot)
            role.guess, role.given = spelled, turn.state.turns
            turn.advance()
        elif spelled and self._can_take(slot, spelled):
            heard.heard = spelled.lead
            self.take(turn, slot, spelled, heard)
        elif spelled == ANYTHING and turn.state.role(slot).wish.single:  # it has a value, which will do
            turn.dealt_with = True
        elif meant := (spelled and spelled.among) or tuple(value for value, _ in heard.runners if value != ANY):
            said = {} if spelled else {slot: wish.lead or ANY}
            turn.ask(Act("select", said, (slot,), options=meant[: prompts.MAX_GUESSES]))
        else:
            turn.told.append(Act("needs_one", {}, (slot,)) if spelled else Act("invalid", {slot: wish.lead or ANY}))
            turn.dealt_with = True
            if slot in self._domain.roles:
                turn.ask(prompts.question(self._domain, turn.state, slot, with_examples=True))

    def _spelled(self, state: DialogueState, slot: str, wish: Wish, is_guess: bool) -> Wish | None:
        """As the domain spells its values, or None if one is no value."""
        if not (wish.among or wish.bounds):
            return exactly(value) if (value := self._spell(state, slot, wish.value or ANY, is_guess)) else None
        among = tuple(self._spell(state, slot, value, is_guess) for value in wish.among)
        bounds = tuple((relation, self._spell(state, slot, value, is_guess)) for relation, value in wish.bounds)
        is_whole = all(among) and all(value for _, value in bounds) and (slot in self._domain.scales or not bounds)
        return Wish(ANY, among, bounds) if is_whole else None

    def _spell(self, state: DialogueState, slot: str, value: str, is_guess: bool) -> str:
        """Empty if it is no value. A search can be for any point of a scale."""
        domain = self._domain
        if own := ANY if value == ANY else domain.spelling(domain.concept_of.get(slot, slot), value):
            return own
        scale = domain.scales.get(slot) if slot in domain.searched and not is_guess else None
        return value if scale and scale.place(value, state.now.date()) is not None else ""

    def _can_take(self, slot: str, wish: Wish) -> bool:
        """A row settles what a search leaves open. A role that is in no table, or that decides the way, cannot wait."""
        domain = self._domain
        if wish.single is not None or (slot in domain.searched and slot not in domain.graph.deciding):
            return True
        return wish == ANYTHING and domain.roles[slot].optional

    def _refuse(self, turn: Hearing, slot: str, value: str) -> None:
        state = turn.state
        role, value = state.role(slot), self._domain.spelling(self._domain.concept_of.get(slot, slot), value) or value
        wish, refused = role.wish, fold(value)
        if refused == fold(wish.single or (role.pending and role.pending.value) or ""):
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

    def _echo(self, turn: Hearing) -> None:
        """Say what was taken without a check, so that the user can object. A date is said whole."""
        domain, roles = self._domain, turn.state.roles
        checked = turn.prompt.role if turn.prompt.type == "confirm_question" and not turn.no else None
        dates = [role for pair in domain.rules.dates if {*pair} & {*turn.changed} for role in pair]
        wishes = {
            slot: wish
            for slot in (*dates, *turn.changed)
            if slot not in (checked, *domain.open_types)
            and slot in roles
            and ((wish := roles[slot].wish).lead not in (None, ANY) or wish.refused)
        }
        if wishes:
            turn.told.append(Act("noted", wishes=wishes))

    def _reopen(self, turn: Hearing, role: str) -> None:
        self.forget(turn, role)
        turn.ask(prompts.question(self._domain, turn.state, role))
        turn.progress = True

    def _release_held(self, turn: Hearing) -> None:
        """A value that came before the graph had reached any role of its concept goes to the first one."""
        domain, state = self._domain, turn.state
        if domain.graph.only_plan or (turn.due and turn.due.type == "which_role"):
            return
        for concept in [name for name in state.roles if name in domain.concepts and name not in domain.roles]:
            known, way = state.known, plan_of(domain, state).roles
            if waiting := [role for role in way if domain.concept_of[role] == concept and role not in known]:
                self._take_held(turn, waiting[0], state.roles.pop(concept))

    def _take_held(self, turn: Hearing, slot: str, held: Role) -> None:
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
