"""One concept: smoothing, beliefs, its POMDP, and thresholds."""

import json
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import AskwiseError
from askwise.confirm import Decision, Observation, Payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.bins import NO_BINS, Bins
from askwise.confirm.concept_pomdp import concept_names, concept_pomdp, shortlist
from askwise.confirm.confusions import smooth
from askwise.confirm.controller import fit_controller
from askwise.confirm.fitting import fit_paper_models
from askwise.confirm.observation_model import Answers, ObservationModel
from askwise.confirm.thresholds import Thresholds, tune_thresholds
from askwise.domain.symbols import NO, YES
from askwise.logs.rows import LogBuilder, Row
from askwise.pomdp.reading import read_pomdp
from askwise.pomdp.sarsop import solve
from askwise.pomdp.writers import cassandra_lines

COUNTS = np.array([[6, 3, 0], [0, 3, 0], [0, 0, 0]])
BINS = Bins(np.array([0.5]), np.array([0.4, 0.6]), np.array([0.8, 0.2]))
PLAIN = ObservationModel(list("ABC"), np.full(3, 1 / 3), smooth(COUNTS), NO_BINS, Answers.symmetric(0.1))
BINNED = replace(PLAIN, bins=BINS, answers=Answers.symmetric(0.1, BINS))


def test_worked_smoothing_example():
    confusions = smooth(COUNTS)
    assert confusions.accuracy.tolist() == [0.75] * 3
    assert confusions.dense() == pytest.approx(
        np.array([[0.75, 0.2, 0.05], [0.125, 0.75, 0.125], [0.125, 0.125, 0.75]])
    )


@pytest.mark.parametrize("counts", [np.eye(3), 1 - np.eye(3)], ids=["never wrong", "always wrong"])
def test_smoothing_leaves_no_zeros(counts):
    assert smooth(counts).dense().min() > 0


def test_equation_1_by_hand():
    assert PLAIN.belief([Observation("B")]) == pytest.approx(np.array([0.2, 0.75, 0.125]) / 1.075)
    after_no = np.array([0.2 * 0.9, 0.75 * 0.1, 0.125 * 0.9])
    assert PLAIN.belief([Observation("B"), Observation(NO, verifying="B")]) == pytest.approx(after_no / after_no.sum())
    unsure = np.array([0.2 * 0.8, 0.75 * 0.4, 0.125 * 0.8])
    assert BINNED.belief([Observation("B", 0.3)]) == pytest.approx(unsure / unsure.sum())


def test_unknown_value_or_yes_to_an_open_question_leaves_the_belief_and_the_call_goes_on():
    policy, odd = solve_concept(BINNED, Payoffs(), backups=0), [Observation("Z"), Observation(YES)]
    assert BINNED.belief([Observation("A"), *odd]) == pytest.approx(BINNED.belief([Observation("A")]))
    assert policy.decide(odd).action == "ask"
    assert policy.decide([Observation("C")] * 4) == Decision("submit", "C")  # which the counts never had


observations = st.builds(
    Observation, st.sampled_from([*"ABCZ", YES, NO]), st.floats(0, 1), st.sampled_from([None, *"ABZ"]), st.booleans()
)


@given(st.lists(observations, max_size=60), st.sampled_from([[1, 1, 1], [0, 1, 9], [0, 0, 1]]))
def test_any_evidence_gives_a_valid_belief_and_a_decision(evidence, weights):
    model = replace(BINNED, prior=np.array(weights) / sum(weights))
    belief = model.belief(evidence)
    assert (belief.min() >= 0, belief.sum()) == (True, pytest.approx(1))
    assert not belief[model.prior == 0].any()
    for policy in solve_concept(model, Payoffs(), backups=0), Thresholds():
        decision = policy.decide(evidence)
        assert decision.action == "ask" or decision.value is not None


def test_value_that_nobody_said_is_not_submitted_however_likely():
    policy = solve_concept(replace(BINNED, prior=np.array([0.999, 0.0005, 0.0005])), Payoffs(), backups=50)
    assert policy.decide([]).action == "ask"


def test_prior_of_all_zeros_is_refused_before_solving(make_domain):
    keys = "format: 1\nconcepts:\n  food: {column: food, prior: {default: 0}}\nroles: {food: {}}\n"
    with pytest.raises(AskwiseError, match=r"domain\.yaml:3: the prior of concept food is all zeros"):
        askwise.train(make_domain(keys + "tasks: {meal: {table: table.csv}}"), manager="pomdp")


def written_out(model, tmp_path):
    path = tmp_path / "concept.pomdp"
    path.write_text("\n".join(cassandra_lines(concept_pomdp(model, Payoffs()), concept_names(model))))
    return read_pomdp(path)


def simulate(model, policy, rng):
    matrix, (if_right, if_wrong), evidence, total = model.confusions.dense(), model.answers.outcomes().T, [], 0
    said = rng.randrange(3)
    for step in range(100):
        decision = policy.decide(evidence)
        if decision.action == "submit":
            return total + 0.99**step * (20 if decision.value == model.values[said] else -100)
        total -= 0.99**step
        if decision.action == "ask":
            heard = rng.choices(range(3), matrix[said])[0]
            high = rng.random() < (model.bins.right if heard == said else model.bins.wrong)[1]
            evidence.append(Observation(model.values[heard], float(high)))
        else:
            answer = rng.choices(range(4), if_right if decision.value == model.values[said] else if_wrong)[0]
            evidence.append(Observation([YES, NO][answer // 2], answer % 2, decision.value))
    return total


@pytest.mark.quality
def test_simulated_return_lies_within_the_solvers_bounds(tmp_path):
    policy, rng = solve_concept(BINNED, Payoffs(), backups=1000), Random(0)
    lower, upper = policy.best(BINNED.prior)[0], solve(written_out(BINNED, tmp_path), backups=20_000).upper
    returns = np.array([simulate(BINNED, policy, rng) for _ in range(20_000)])
    margin = 3 * returns.std() / np.sqrt(len(returns))
    assert lower - margin <= returns.mean() <= upper + margin
    assert 0 <= upper - lower < 0.3


def test_structured_solver_agrees_with_the_plain_one_on_the_exported_model(tmp_path):
    plain = solve(written_out(PLAIN, tmp_path), precision=0.01, backups=50_000)
    controller = fit_controller(PLAIN, Payoffs())
    first = controller.alpha_vectors()
    structured = solve(
        concept_pomdp(PLAIN, Payoffs()), backups=3000, first_vectors=first, shortlist=partial(shortlist, 3)
    )
    assert controller.best(PLAIN.prior)[0] < structured.lower <= plain.upper <= structured.upper
    assert structured.lower == pytest.approx(plain.lower, abs=0.01)


@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=3))
def test_controllers_closed_form_is_the_best_inner_product_of_its_vectors(weights):
    controller, belief = fit_controller(BINNED, Payoffs()), np.array(weights) / sum(weights)
    vectors = controller.alpha_vectors()
    worth, action = controller.best(belief)
    products = vectors.vectors[:, :3] @ belief
    assert worth == pytest.approx(products.max()) == products[vectors.actions == action].max()


@pytest.mark.parametrize("name", ["concept_N5_bins", "concept_N12_nobins"])
def test_concept_model_is_the_one_that_appl_solved(data, tmp_path, name):
    saved = np.load(data / f"pomdp/concept/confusion_{name.split('_')[1]}.npz")
    size, theirs = len(saved["counts"]), read_pomdp(data / f"pomdp/concept/{name}.pomdp")
    bins = [
        Bins(np.ones(1), *np.stack([1 - saved[key], saved[key]], axis=1)) for key in ("p_high_value", "p_high_yesno")
    ]
    value_bins, yes_no_bins = bins if "_bins" in name else (NO_BINS, NO_BINS)
    values = [f"v{index}" for index in range(size)]
    model = ObservationModel(
        values, np.full(size, 1 / size), smooth(saved["counts"]), value_bins, Answers.symmetric(0.05, yes_no_bins)
    )
    ours = written_out(model, tmp_path)
    assert ours.rewards == pytest.approx(theirs.rewards)
    assert (ours.transitions != theirs.transitions).nnz == 0
    by_row = [np.sort(pomdp.observations.toarray()[: (1 + size) * (size + 1)], axis=1) for pomdp in (ours, theirs)]
    np.testing.assert_allclose(*by_row, atol=1e-6)  # the two list their observations in different orders


def test_length_penalty_shortens_dialogues():
    patient, brisk = (solve_concept(BINNED, Payoffs(exchange=cost), backups=200) for cost in (-0.2, -15))
    evidence = [Observation("A", 0.9)]
    assert (patient.decide(evidence).action != "submit", brisk.decide(evidence).action) == (True, "submit")


def log_of(*counted, **listed):
    builder = LogBuilder(listed)
    for times, said, heard, confidence in counted:
        for call in range(times):
            builder.add(Row(str(call), "c", heard, said=said, confidence=str(confidence)))
    return builder.build()


def test_papers_fit_takes_the_error_rate_and_median_bins_from_the_results():
    log = log_of((600, "A", "A", 0.9), (200, "A", "A", 0.2), (200, "A", "B", 0.2), c=list("ABC"), unheard=["x", "y"])
    model, unheard = fit_paper_models(log)
    assert model.confusions.dense()[0] == pytest.approx([0.8, 0.2, 0], abs=0.002)
    assert np.array(model.bins[1:]) == pytest.approx(np.array([[0.25, 0.75], [1, 0]]), abs=0.01)
    assert unheard.confusions.accuracy == pytest.approx(0.8, abs=0.002)
    assert solve_concept(model, Payoffs(), 200).decide([Observation("B", 0.2)]).action == "ask"  # no yes was ever heard


def test_thresholds_accept_verify_or_ask_again():
    decide = Thresholds(accept_above=0.8, verify_above=0.3, yes_above=0.5).decide
    assert [decide([Observation("A", each)]).action for each in (0.8, 0.3, 0.29)] == ["submit", "verify", "ask"]
    replies = [Observation(*reply, "A") for reply in [(YES, 0.5), (YES, 0.4), (NO, 0.1), ("A", 0.1), ("B", 0.5)]]
    assert [decide([Observation("A", 0.5), reply]) for reply in replies] == [
        Decision("submit", "A"),
        Decision("verify", "A"),
        Decision("ask"),
        Decision("submit", "A"),
        Decision("verify", "B"),
    ]


def test_tuned_thresholds_part_right_from_wrong_where_confidence_allows():
    log = log_of((300, "A", "A", 0.95), (100, "A", "B", 0.85), (50, "yes", "yes", 1), (50, "no", "no", 1))
    for verify in True, False:
        assert 0.85 < tune_thresholds(log, [Payoffs()], verify)[0][0].accept_above <= 0.95
    constant = replace(log, confidence=np.ones(len(log)))
    assert tune_thresholds(constant, [Payoffs()])[0][0].decide([Observation("A")]).action == "verify"


@pytest.mark.thorough
def test_exported_concept_solves_to_about_the_agents_own_bound(cli, tmp_path):
    agent = askwise.train(
        "tourist", tmp_path / "agent", settings={"collection": 100, "backups": 300, "calibrated": False}
    )
    cli("export", "agent", "stars", "--out", "stars.pomdp")
    solved, policy = (
        json.loads(cli("solve", "stars.pomdp", "--backups", 3000, "--json").stdout),
        agent.confirmation.policies["stars"],
    )
    assert solved["lower"] - 0.05 <= policy.best(policy.model.prior)[0] <= solved["upper"]
    assert 'Did you mean "stars"?' in cli("export", "agent", "star", "--out", "x.pomdp", status=1).stderr
