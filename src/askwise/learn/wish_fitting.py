"""Fits the wish model to what users turned out to want by the end of their dialogues."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from askwise.dialogue.replay import replay
from askwise.dialogue.situation import search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Transcript
from askwise.dialogue.wish_model import SIGNS, USUAL_PASSED, WishModel, signs_of
from askwise.domain.symbols import ANY
from askwise.util.arrays import Floats

SHRINKAGE = 4  # of each weight toward its usual value
Example = tuple[list[float], str, bool]  # the signs and how often the role was asked; the role; whether it had a wish


def fit_wishes(step: Step, transcripts: Sequence[Transcript]) -> WishModel:
    examples = [each for transcript in transcripts for each in _examples(step, transcript)]
    if not examples:
        return WishModel()
    signs, names, has_wish = zip(*examples, strict=True)
    roles, places = np.unique(names, return_inverse=True)
    inputs = np.column_stack([signs, np.ones(len(signs)), np.eye(len(roles))[places]])
    usual, labels = np.array([*SIGNS.values(), USUAL_PASSED, 0, *np.zeros(len(roles))]), np.array(has_wish)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, apart = inputs @ weights, weights - usual
        value = (np.logaddexp(0, odds) - labels * odds).sum() + SHRINKAGE * apart @ apart / 2
        return value, inputs.T @ (expit(odds) - labels) + SHRINKAGE * apart

    from scipy.optimize import minimize  # slow to import, and most runs never need it

    weights = minimize(loss, usual, jac=True, method="L-BFGS-B").x.tolist()
    passed, shared, *own = weights[len(SIGNS) :]
    by_role = {role: shared + each for role, each in zip(roles.tolist(), own, strict=True)}
    return WishModel(tuple(weights[: len(SIGNS)]), passed, by_role)


def _examples(step: Step, transcript: Transcript) -> Iterator[Example]:
    """One for each open role at each choice. A dialogue that did not succeed says nothing of a role left open."""
    domain, seen = step.domain, list[tuple[list[float], str]]()

    def see(state: DialogueState, _: object) -> None:
        if state.due or state.offer.phase == "chosen" or not (search := search_of(domain, state)):
            return
        for name in search.spreads():
            role = state.roles.get(name, NO_ROLE)
            if domain.roles[name].optional and not (role.pending or role.wish.value):
                seen.append(([*signs_of(state, search.count), role.asked], name))

    replay(transcript, step, see)
    last = {name: role.wish.lead for frame in transcript.state.frames for name, role in frame.roles.items()}
    for signs, name in seen:
        if transcript.success or last.get(name):
            yield signs, name, last.get(name) not in (None, ANY)
