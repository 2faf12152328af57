import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from test_pomdp_files import LAMPS, random_pomdp, seeds

from askwise.pomdp.reading import read_pomdp
from askwise.pomdp.sarsop import solve

# Nothing can be learned about the coin, so the best bet is heads, worth 0.2 a step.
BLIND_BET = """discount: 0.9 values: reward states: heads tails actions: bet-heads bet-tails observations: x y
start: 0.6 0.4  T: * identity  O: * uniform
R: * : * : * : * -1  R: bet-heads : heads : * : * 1  R: bet-tails : tails : * : * 1
"""


def finite_horizon(pomdp, belief, steps):
    """The exact value of the best plan of so many steps."""
    if not steps:
        return 0
    size, best = len(belief), -np.inf
    for action, rewards in enumerate(pomdp.rewards):
        rows = slice(action * size, (action + 1) * size)
        joint = (belief @ pomdp.transitions[rows].toarray())[:, None] * pomdp.observations[rows].toarray()
        ahead = sum(each.sum() * finite_horizon(pomdp, each / each.sum(), steps - 1) for each in joint.T if each.any())
        best = max(best, rewards @ belief + pomdp.discount * ahead)
    return best


@given(seeds)
def test_bounds_hold_the_value_that_exhaustive_search_finds(seed):
    pomdp = replace(random_pomdp(seed), discount=0.2)
    value, tail = finite_horizon(pomdp, pomdp.start, 3), 0.2**3 / 0.8
    low, high = value + tail * pomdp.rewards.min(), value + tail * pomdp.rewards.max()
    solved = solve(pomdp, precision=1e-4, backups=5000)
    assert low - 1e-4 <= solved.lower <= solved.upper <= high + 1e-4
    early = solve(pomdp, backups=0)
    assert early.lower - 1e-9 <= solved.lower <= early.upper + 1e-9


@given(seeds)
def test_more_backups_never_contradict_fewer_and_are_repeatable(seed):
    pomdp = random_pomdp(seed)
    few, many = solve(pomdp, precision=0, backups=20), solve(pomdp, precision=0, backups=300)
    assert few.lower - 1e-7 <= many.lower <= many.upper <= few.upper + 1e-7
    assert (many.policy.vectors @ pomdp.start).max() == pytest.approx(many.lower)
    assert np.array_equal(solve(pomdp, precision=0, backups=300).policy.vectors, many.policy.vectors)


def test_model_whose_observations_are_uniform_solves_and_gives_an_appl_policy(cli, tmp_path):
    (tmp_path / 'a "b" <c>.pomdp').write_text(BLIND_BET)
    result = json.loads(cli("solve", 'a "b" <c>.pomdp', "--out", "bet.policy", "--json").stdout)
    assert 2 - 1e-3 <= result["lower"] <= result["upper"] <= 2 + 1e-3
    root = ElementTree.parse(tmp_path / "bet.policy").getroot()
    assert root.get("model") == 'a "b" <c>.pomdp'
    assert root[0].attrib == {"vectorLength": "2", "numObsValue": "1", "numVectors": str(len(root[0]))}
    vectors = [(np.array(vector.text.split(), float), vector.get("action")) for vector in root[0]]
    assert max((values @ [0.6, 0.4], action) for values, action in vectors) == (pytest.approx(result["lower"]), "0")
    assert max((values @ [0, 1], action) for values, action in vectors) == (pytest.approx(10, abs=1e-3), "1")
    assert "exists already" in cli("solve", 'a "b" <c>.pomdp', "--out", "bet.policy", status=1).stderr


def test_visible_state_has_its_own_vectors(tmp_path):
    """On the right, tails is worth 8 / (1 - 0.5) = 16; crossing for it is worth 15, and it is there 3 times in 4."""
    (tmp_path / "lamps.pomdpx").write_text(LAMPS)
    solution = solve(read_pomdp(tmp_path / "lamps.pomdpx"), precision=1e-6)
    left = (-1 + 0.75 * 16 + 0.25 * 0.5 * -1) / (1 - 0.25 * 0.25)  # with a fresh coin; after heads, go back
    assert solution.lower == pytest.approx(-1 + 0.5 * 16 + 0.5 * 0.5 * (-1 + 0.5 * left), abs=1e-5)
    assert set(solution.policy.visible) == {0, 1}


def test_standard_models_load_and_agree_with_appl(data, reference):
    rows = list(csv.DictReader((reference / "appl_standard.csv").read_text().splitlines()))
    assert {row["file"] for row in rows} == {path.name for path in (data / "pomdp/standard").glob("*.pomdp*")}
    for row in rows:
        pomdp = read_pomdp(data / "pomdp/standard" / row["file"])
        assert pomdp.rewards.shape == (int(row["actions"]), int(row["states"]))
        converged = row["note"].startswith("converged")
        solution = solve(pomdp, backups=50_000 if converged else 500)
        lower, upper = (float(row[key] or 0.95**3) for key in ("lower", "upper"))  # light_maze: look, then three moves
        assert solution.lower <= upper + 1e-4, row["file"]
        assert solution.upper >= lower - 1e-4, row["file"]
        if converged:
            assert (solution.lower, solution.upper) == pytest.approx((lower, upper), abs=0.002)
