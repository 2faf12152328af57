"""Cassandra's `.pomdp` and APPL's `.pomdpx`."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from askwise import AskwiseError
from askwise.pomdp.model import Names, Pomdp
from askwise.pomdp.reading import read_pomdp
from askwise.pomdp.writers import cassandra_lines

PREAMBLE = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: look go\nobservations: x y\n"
BODY = "T: * identity\nO: * uniform\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def read_text(text, suffix=".pomdp"):
        (folder / f"model{suffix}").write_bytes(text.encode())
        return read_pomdp(folder / f"model{suffix}")

    return read_text


def assert_same(ours, theirs):
    assert (ours.discount, ours.hidden) == (theirs.discount, theirs.hidden)
    for name in "transitions", "observations":
        np.testing.assert_allclose(getattr(ours, name).toarray(), getattr(theirs, name).toarray(), atol=1e-12)
    np.testing.assert_allclose(ours.start, theirs.start, atol=1e-12)
    np.testing.assert_allclose(ours.rewards, theirs.rewards, atol=1e-9)


def distributions(rng, rows, columns):
    weights = rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.6)
    weights[np.arange(rows), rng.integers(columns, size=rows)] += 0.5
    return weights / weights.sum(axis=1, keepdims=True)


def random_pomdp(seed):
    rng = np.random.default_rng(seed)
    states, actions, observations = rng.integers(1, 5, size=3).tolist()
    tables = (csr_array(distributions(rng, actions * states, columns)) for columns in (states, observations))
    start, rewards = distributions(rng, 1, states)[0], rng.normal(0, 10, (actions, states))
    return Pomdp(rng.uniform(0, 0.8), start, *tables, rewards, states)


seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from(["\n", "\r\n", " # a comment: T: *\n\n", " "]))
def test_written_model_reads_back(read, seed, line_end):
    pomdp = random_pomdp(seed)
    sizes = len(pomdp.start), len(pomdp.rewards), pomdp.observations.shape[1]
    names = Names(*([f"{letter}-{n}" for n in range(size)] for letter, size in zip("saz", sizes, strict=True)))
    assert_same(read(line_end.join(cassandra_lines(pomdp, names))), pomdp)


@given(seeds)
def test_later_statements_override_earlier_ones_in_every_form(read, seed):
    """The same statements are applied to dense arrays."""
    rng, text = np.random.default_rng(seed), PREAMBLE + BODY
    dense = {"T": np.tile(np.eye(3), (2, 1, 1)), "O": np.full((2, 3, 2), 0.5), "R": np.zeros((2, 3, 3, 2))}
    for letter in rng.choice(list("TORR"), 12):
        table = dense[letter]
        depth = rng.integers(2, 5) if letter == "R" else rng.integers(1, 3)
        where = tuple(slice(None) if rng.random() < 0.4 else rng.integers(size) for size in table.shape[:depth])
        head = f"{letter}: " + " : ".join("*" if isinstance(index, slice) else str(index) for index in where)
        shape = table.shape[depth:]
        if letter == "R":
            table[where] = values = rng.integers(-9, 9, shape)
        else:
            table[where] = values = distributions(rng, int(np.prod(shape[:-1])), shape[-1]).reshape(shape)
        if letter != "R" and depth == 2 and rng.random() < 0.5:
            text += f"{head} : * 0\n" + "".join(f"{head} : {n} {value}\n" for n, value in enumerate(values) if value)
        else:
            text += f"{head}\n{' '.join(map(str, np.ravel(values)))}\n"
    rewards = np.einsum("ast,atz,astz->as", *dense.values())
    tables = (csr_array(dense[letter].reshape(6, -1)) for letter in "TO")
    assert_same(read(text), Pomdp(0.9, np.full(3, 1 / 3), *tables, rewards, 3))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start:\n0.2 .3 5e-1", [0.2, 0.3, 0.5]),
        ("start: 0 1 0", [0, 1, 0]),
        ("start: b", [0, 1, 0]),
        ("start: 2", [0, 0, 1]),
        ("start include: a 2", [0.5, 0, 0.5]),
        ("start exclude: a", [0, 0.5, 0.5]),
        ("start: a b", [0.5, 0.5, 0]),
    ],
)
def test_every_form_of_start_and_reset_to_it(read, start, expected):
    pomdp = read(f"{PREAMBLE}{start}\n{BODY}T: go : c reset")
    assert pomdp.start == pytest.approx(expected)
    assert pomdp.transitions.toarray()[5] == pytest.approx(expected)


def test_costs_are_negated_and_signs_may_stand_apart(read):
    pomdp = read(PREAMBLE.replace("reward", "cost") + BODY + "R: go : a : * : * + 3\nR:look:*:*:* - 1.5")
    assert pomdp.rewards.tolist() == [[1.5] * 3, [-3, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PREAMBLE.replace("0.9", "1.0") + BODY, ":1: the discount is 1, but values are only bounded"),
        (PREAMBLE.replace("0.9", "0,9") + BODY, ":1: expected a number, with a point for decimals"),
        (PREAMBLE.replace("states: a b c\n", "") + BODY, ':5: expected "states:"'),
        (PREAMBLE.replace("a b c", "a b a") + BODY, ':3: two states are called "a"'),
        (PREAMBLE.replace("a b c", "0") + BODY, ":3: expected a number of states above 0"),
        (PREAMBLE.replace("a b c", "9" * 5000) + BODY, ":3: the model is over the limit"),
        (PREAMBLE.replace("x y", "2000000000") + BODY, ":5: the model is over the limit"),
        (PREAMBLE.replace("a b c", "100000") + "T: * uniform", ":6: this expands to over the limit"),
        (PREAMBLE + BODY + "T: og identity", ':8: "og" is not one of the actions'),
        (PREAMBLE + BODY + "T: go : 3 uniform", ':8: "3" is not one of the states'),
        (PREAMBLE + BODY + "T: go : a\n0.5 0.5\nO: * uniform", ":9: there should be 3 number(s) here, not 2"),
        (PREAMBLE + BODY + "T: go : a : b 0.5\nR: *:*:*:* 1", ':8: the probabilities of "T: go : a" total 1.5'),
        (PREAMBLE + BODY + "O: go : a : x -0.5", ":8: -0.5 should be a number from 0 to 1"),
        (PREAMBLE + BODY + "R: go : a : * : * 1e999", ":8: 1e999 should be a number from"),
        (PREAMBLE + "T: * identity", 'the probabilities of "O: look : a" total 0'),
        (PREAMBLE + "start exclude: *\n" + BODY, ":6: start leaves no state"),
        (PREAMBLE + "start: 0.5 0.1 0.1\n" + BODY, ":6: start should be a state, or 3 probabilities"),
        ("", ':1: expected "discount:", but found the end'),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_model_is_refused_with_its_line_and_cause(read, text, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        read(text)


def reads_soundly_or_names_a_line(read, text, suffix):
    try:
        pomdp = read(text, suffix)
    except AskwiseError as error:
        return re.search(r"model\.pomdpx?:\d+: ", str(error))
    return np.allclose(pomdp.transitions.sum(axis=1), 1) and np.isfinite(pomdp.rewards).all()


@given(st.data())
def test_any_damage_leaves_a_sound_model_or_a_message(read, draws):
    words = (PREAMBLE + "start include: a\n" + BODY + "T: go : a 0 1 0\nR: go : * : b 1 2").replace(":", " :").split()
    for _ in range(draws.draw(st.integers(1, 3))):
        words[draws.draw(st.integers(0, len(words) - 1))] = draws.draw(st.sampled_from([*words, "", "-", "٣", "nan"]))
    assert reads_soundly_or_names_a_line(read, " ".join(words), ".pomdp")


def factor(variable, parents, *entries, tag="CondProb", table="ProbTable"):
    rows = "".join(f"<Entry><Instance>{where}</Instance><{table}>{what}</{table}></Entry>\n" for where, what in entries)
    return f"<{tag}><Var>{variable}</Var><Parent>{parents}</Parent>\n<Parameter>{rows}</Parameter></{tag}>"


def reward(parents, *entries):
    return factor("pay", parents, *entries, tag="Func", table="ValueTable")


def pomdpx(discount, variables, start, transitions, observations, rewards):
    return (
        f"<pomdpx><Discount>{discount}</Discount>\n<Variable>{variables}<RewardVar vname='pay'/></Variable>\n"
        f"<InitialStateBelief>{start}</InitialStateBelief><StateTransitionFunction>{transitions}"
        f"</StateTransitionFunction><ObsFunction>{observations}</ObsFunction>"
        f"<RewardFunction>{rewards}</RewardFunction></pomdpx>"
    )


@given(seeds)
def test_pomdpx_of_a_model_reads_back(read, seed):
    pomdp = random_pomdp(seed)

    def numbers(array):
        return " ".join(map(str, array.ravel()))

    text = pomdpx(
        pomdp.discount,
        f"<StateVar vnamePrev='s' vnameCurr='t'><NumValues>{pomdp.hidden}</NumValues></StateVar>"
        f"<ObsVar vname='z'><NumValues>{pomdp.observations.shape[1]}</NumValues></ObsVar>"
        f"<ActionVar vname='a'><NumValues>{len(pomdp.rewards)}</NumValues></ActionVar>",
        factor("s", "null", ("-", numbers(pomdp.start))),
        factor("t", "a s", ("- - -", numbers(pomdp.transitions.toarray()))),
        factor("z", "a t", ("- - -", numbers(pomdp.observations.toarray()))),
        reward("s a", ("- -", numbers(pomdp.rewards.T))),
    )
    assert_same(read(text, ".pomdpx"), pomdp)


# A coin lies under one of two lamps. Where the agent is can be seen, and the coin only from the right.
LAMPS = pomdpx(
    0.5,
    "<StateVar vnamePrev='coin0' vnameCurr='coin1'><ValueEnum>heads tails</ValueEnum></StateVar>"
    "<StateVar vnamePrev='at0' vnameCurr='at1' fullyObs='true'><ValueEnum>left right</ValueEnum></StateVar>"
    "<ObsVar vname='glint'><NumValues>2</NumValues></ObsVar>"
    "<ActionVar vname='move'><ValueEnum>stay cross</ValueEnum></ActionVar>",
    factor("coin0", "null", ("-", "uniform")) + factor("at0", "null", ("left", "1")),
    factor("coin1", "at1 coin0", ("* - -", "identity"), ("left * -", "0.25 0.75"))
    + factor("at1", "move at0", ("stay - -", "identity"), ("cross - -", "0 1 1 0")),
    factor("glint", "at1 coin1", ("* * *", "0.5"), ("right - -", "1 0 0 1")),
    reward("move", ("cross", "-1")) + reward("at1 glint", ("right o1", "8")),
)


def test_factors_multiply_out_with_the_visible_variable_first(read):
    to_left, stay_right = [[0.25, 0.75, 0, 0]] * 2, [[0, 0, 1, 0], [0, 0, 0, 1]]
    transitions = csr_array(np.array(to_left + stay_right + stay_right + to_left))
    observations = csr_array(np.array(2 * [[0.5, 0.5], [0.5, 0.5], [1, 0], [0, 1]]))
    rewards = np.array([[0, 0, 0, 8], [-1, 7, -1, -1]])
    assert_same(read(LAMPS, ".pomdpx"), Pomdp(0.5, np.array([0.5, 0.5, 0, 0]), transitions, observations, rewards, 2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5</Discount>", "1</Discount>", ":1: the discount is 1"),
        ("<NumValues>2<", "<NumValues>99999999999<", ":2: the model is over the limit"),
        ("0.25 0.75", "0.25 0.25", "the probabilities of coin1 given [left heads] total 0.5"),
        ("0.25 0.75", "0.25", "<ProbTable> should hold 2 number(s)"),
        ("stay - -", "sty - -", 'move has no value "sty". Did you mean "stay"?'),
        ("move at0", "move coin1", "cannot depend on"),
        ("<Parameter>", "<Parameter type='DD'>", "decision diagrams are not read"),
        ("</RewardFunction>", "", "this is not valid XML"),
    ],
)
def test_bad_pomdpx_is_refused_with_its_cause(read, old, new, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        read(LAMPS.replace(old, new), ".pomdpx")


def test_pomdpx_entities_are_not_expanded(read, tmp_path):
    (tmp_path / "outside").write_text("0.5")
    doctype = f'<!DOCTYPE pomdpx [<!ENTITY outside SYSTEM "{(tmp_path / "outside").as_uri()}">]>'
    with pytest.raises(AskwiseError, match="<Discount> should hold 1 number"):
        read(doctype + LAMPS.replace("0.5</Discount>", "&outside;</Discount>"), ".pomdpx")


@given(st.data())
def test_any_damage_to_pomdpx_leaves_a_sound_model_or_a_message(read, draws):
    parts = re.split(r"(<[^>]*>)", LAMPS)
    texts = [index for index, part in enumerate(parts) if part.strip() and part[0] != "<"]
    parts[draws.draw(st.sampled_from(texts))] = draws.draw(st.sampled_from(["", "-1", *(parts[n] for n in texts)]))
    assert reads_soundly_or_names_a_line(read, "".join(parts), ".pomdpx")
