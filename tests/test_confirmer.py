"""Fitting a policy, and using it through Confirmer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from call_logs import CITIES, make_rows, save, with_confidence, without
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import NO, YES, AskwiseError, Confirmer

ROWS = make_rows(1500)


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    def fit_rows(rows, **options):
        folder = tmp_path_factory.mktemp("policy")
        askwise.fit(save(folder / "log.csv", rows), folder, **options)
        return Confirmer.load(folder)

    return fit_rows


@pytest.fixture(scope="module")
def confirmer(fit):
    return fit(ROWS)


def after(confirmer, *results):
    slot = confirmer.start("city")
    for result in results:
        slot.hear(*result) if isinstance(result, tuple) else slot.hear(result)
    return slot.decide()


@pytest.mark.parametrize("columns", [(), ("said",)], ids=["labelled", "unlabelled"])
def test_weak_result_is_checked_and_a_strong_one_accepted(fit, columns):
    confirmer = fit(without(ROWS, *columns), wrong_cost=30)
    assert after(confirmer).action == "ask"
    assert after(confirmer, ("Denver", 0.35)).action in ("verify", "ask")
    strong = after(confirmer, ("denver", 0.98))
    assert (strong.action, strong.value) == ("submit", "Denver")
    assert strong.probability > 0.95
    assert strong.reason.startswith('"Denver" is 9')
    assert confirmer.record.labelled == (not columns)


def test_close_runner_up_is_not_accepted_and_no_promotes_it(confirmer):
    for first, second in ("Austin", "Boston"), ("Denver", "Miami"):
        slot = confirmer.start("city")
        slot.hear([(first, 0.48), (second, 0.46)])
        assert slot.decide().action != "submit"
        slot.hear(NO, 0.9, verifying=first)
        assert slot.decide().value == second
        slot.hear(NO, 0.95)
        assert slot.decide().value != second


def test_repeating_the_value_under_verification_is_support(confirmer):
    before, repeated = after(confirmer, ("Austin", 0.65)), after(confirmer, ("Austin", 0.65), ("Austin", 0.65))
    assert before.action == "verify"
    assert repeated.probability > before.probability


def test_repeated_result_counts_for_less_than_a_fresh_one(confirmer):
    def odds(*results):
        probability = after(confirmer, *results).probability
        return probability / (1 - probability)

    weak, prior = ("Denver", 0.5), 1 / 5
    assert odds(weak) / prior > odds(weak, weak) / odds(weak) > 1


def test_changed_goal_replaces_a_submitted_value(confirmer):
    assert after(confirmer, ("Denver", 0.99)).action == "submit"
    assert after(confirmer, ("Denver", 0.99), ("Miami", 0.99)).value == "Miami"
    assert after(confirmer, ("Denver", 0.99), ("Miami", 0.02)).value == "Denver"


def test_value_that_the_logs_never_had_can_be_submitted_unless_the_values_are_given(confirmer, fit):
    sure = ("Tulsa", 0.99), (YES, 0.99), ("Tulsa", 0.99)
    assert (after(confirmer, *sure).action, after(confirmer, *sure).value) == ("submit", "Tulsa")
    closed = fit(ROWS, values={"City": [*CITIES, "Reno"]})
    assert after(closed, *sure).action == "ask"
    assert after(closed, ("Reno", 0.99)).value == "Reno"


@pytest.mark.parametrize("change", [lambda _: 1, lambda _: 0, lambda _: ""], ids=["always 1", "always 0", "absent"])
def test_useless_confidence_is_ignored_and_the_fit_says_so(fit, change):
    confirmer = fit(with_confidence(ROWS, change))
    assert any("ignores it" in note for note in confirmer.record.notes)
    decisions = [after(confirmer, ("Austin", each)) for each in (0.01, 0.99, None)]
    assert {(each.action, each.probability) for each in decisions} == {("verify", decisions[0].probability)}


def test_scale_to_100_works_and_is_held_to(confirmer, fit):
    percent = fit(with_confidence(ROWS, lambda number: round(100 * number, 1)))
    assert after(percent, ("Austin", 65)).probability == pytest.approx(
        after(confirmer, ("Austin", 0.65)).probability, abs=0.01
    )
    with pytest.raises(AskwiseError, match="not a number from 0 to 1"):
        after(confirmer, ("Austin", 65))


def test_ten_calls_give_a_usable_policy_and_a_note(fit):
    confirmer = fit(make_rows(10))
    assert any("The data is thin" in note for note in confirmer.record.notes)
    assert after(confirmer, ("Austin", 0.2)).action != "submit"
    assert after(confirmer, ("Austin", 0.97), (YES, 0.97)).action == "submit"


def test_cost_of_a_wrong_value_sets_how_careful_each_concept_is(cli, tmp_path):
    save(tmp_path / "log.csv", ROWS + [row | {"concept": "origin"} for row in ROWS])
    (tmp_path / "values.yaml").write_text(f"city: [{', '.join(CITIES[:5])}, no]")
    done = cli(
        "fit", "log.csv", "--wrong-cost", 3, "--wrong-cost", "origin=3000", "--values", "values.yaml", "--out", "p"
    )
    assert "The logs add 1 value(s) to those given for city: Zürich" in done.stdout
    slots = [Confirmer.load(tmp_path / "p").start(concept) for concept in ("city", "origin")]
    for slot in slots:
        slot.hear("Austin", 0.7)
    assert [slot.decide().action == "submit" for slot in slots] == [True, False]
    assert "already holds a policy" in cli("fit", "log.csv", "--out", "p", status=1).stderr


def test_papers_model_is_a_preset(fit):
    model = fit(ROWS, preset="paper").policies["city"].policy.model
    assert (len(model.bins.right), len(set(model.prior[:6])), model.confusions.silence.any()) == (2, 1, False)


results = st.one_of(
    st.tuples(
        st.sampled_from([*CITIES[:3], "Tulsa", "a", "b", "c", "", "yes", YES, NO, None]), st.none() | st.floats(0, 1)
    ),
    st.tuples(st.lists(st.tuples(st.sampled_from([*CITIES[:3], "Tulsa", NO]), st.floats(0, 1)), max_size=3)),
)


@given(st.lists(results, max_size=25))
def test_every_input_gets_a_next_action_and_the_state_can_be_stored(confirmer, heard):
    slot = confirmer.start("CITY")
    for result in heard:
        slot.hear(*result)
        decision, restored = slot.decide(), confirmer.restore(json.loads(json.dumps(slot.state()))).decide()
        assert (decision, decision.probability, decision.reason) == (restored, restored.probability, restored.reason)
        assert decision.action in ("ask", "give_up") or not decision.value.startswith("<")
        assert 0 <= decision.probability <= 1
        assert "\n" not in decision.reason


def test_value_is_submitted_only_if_it_was_given_and_not_objected_to(fit):
    rows = [{"call": n, "concept": "city", "said": "Reno", "heard": "Reno", "confidence": n / 999} for n in range(999)]
    skewed = fit(rows, values={"city": ["Reno", "Waco", "Troy"]})
    assert after(skewed, ("Reno", 0.99)).action == "submit"
    for results in [("pizza", 0.99)], [(NO, 0.99)], [("Reno", 0.99), (NO, 0.99)], [("Reno", 0.99), ("Mars", 0.99)]:
        assert after(skewed, *results).action != "submit"


def test_new_word_is_verified_and_a_punctuated_yes_is_an_answer(confirmer):
    assert [after(confirmer, (word, 1)).action for word in ("cough", "uh")] == ["verify", "ask"]
    assert after(confirmer, ("Austin", 0.65), ("Yes.", 0.99)) == askwise.Decision("submit", "Austin")
    assert after(confirmer, [("Waco", 0.48), ("Troy", 0.46)], (NO, 0.99)).value == "Troy"


def test_silence_ends_in_giving_up(confirmer):
    assert [after(confirmer, *[None] * times).action == "give_up" for times in (9, 10)] == [False, True]
    slot = confirmer.start("city")
    for _ in range(10):
        slot.hear(None)
        slot.hear(None, unprompted=True)
    assert slot.decide().action == "give_up"


def test_mistakes_get_a_message(confirmer):
    for mistake, message in [
        (lambda: confirmer.start("cty"), 'Did you mean "city"'),
        (lambda: confirmer.start("city").hear(3), "Give text, None, or a list"),
        (lambda: confirmer.restore({"format": 1}), '"concept" is missing'),
        (lambda: Confirmer.load("nowhere"), "there is no policy here"),
    ]:
        with pytest.raises(AskwiseError, match=message):
            mistake()


def test_confirmer_loads_without_jax_or_numba(tmp_path):
    askwise.fit(save(tmp_path / "log.csv", ROWS[:200]), tmp_path)
    code = "import askwise, sys; askwise.Confirmer.load(sys.argv[1]).start('city').decide(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert not {"jax", "numba"} & set(modules)


def test_fitted_model_plugs_into_training(make_domain, tmp_path):
    folder = make_domain("format: 1\ntable: table.csv\nask: [city]", "city\nboston\naustin\nReno\n")
    askwise.fit(save(tmp_path / "log.csv", ROWS), tmp_path / "policy")
    settings = {"model": tmp_path / "policy", "simulation.channel.error_rate": 0.2}
    askwise.train(folder, tmp_path / "agent", settings=settings)
    agent = askwise.Agent.load(tmp_path / "agent")
    model = agent.confirmation.policies["city"].model
    assert (agent.real_dialogues, model.values) == (1500, ["boston", "austin", "Reno", askwise.ANY])
    assert model.confusions.dense().sum(axis=1) + model.confusions.silence == pytest.approx(1)
    assert model.confusions.dense()[0, 1] > 0.15
    assert askwise.evaluate(agent, 300)["success"] > 0.9


def test_example_settles_the_town_that_the_caller_meant():
    example = Path(__file__).parent.parent / "examples/agent_tool.py"
    assert subprocess.check_output([sys.executable, example], text=True).endswith("Looking in Molveno.\n")


TOWNS, CODE = {"values": ["Austin", "Pflugerville", "Operator"]}, {"pattern": r"[A-Z]{2}-\d{4}"}


@pytest.mark.parametrize(
    ("kind", "lines", "action", "value"),
    [
        (
            {"type": "phone"},
            ["four one five five five five oh one four three no sorry three four"],
            "verify",
            "4155550134",
        ),
        (CODE, ["I don't have it, I ordered on 12/28"], "ask", None),
        (CODE, ["it is on 1228"], "verify", "ON-1228"),
        ({"type": "name"}, ["Smith", "no, with a Y and an E at the end"], "verify", "Smythe"),
        ({"type": "name"}, ["Philips", "with two L's and no S"], "verify", "Phillip"),
        ({"type": "name"}, ["can I talk to a person?"], "give_up", None),
        (TOWNS, ["put me through to someone please"], "give_up", None),
        (TOWNS, ["operator", "yes"], "submit", "Operator"),
        (TOWNS, ["Flugerville"], "verify", "Pflugerville"),
        (TOWNS, ["Boston"], "ask", None),
    ],
)
def test_what_callers_say_beside_a_plain_value(kind, lines, action, value):
    slot = (confirmer := Confirmer.default()).start("detail", **kind)
    for line in lines:
        slot.hear(line, 0.9)
    decision = confirmer.restore(slot.state()).decide()
    assert (decision.action, decision.value) == (action, value)
