import json
import re

import numpy as np
import pytest
from call_logs import make_rows, save, with_confidence, without

import askwise
from askwise import AskwiseError
from askwise.confirm.thresholds import ALWAYS_VERIFY, Thresholds
from askwise.logs.reading import read_logs
from askwise.logs.replay import Replay

FITTING, HELD_OUT = make_rows(1000), make_rows(500, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    askwise.fit(save(folder / "fitting.csv", FITTING), folder / "policy")
    return folder


@pytest.fixture(scope="module")
def audit(folder):
    return askwise.audit(folder / "policy", save(folder / "held-out.csv", HELD_OUT), thresholds=[0.3])


def test_replay_by_hand(tmp_path):
    """Every caller wants A. The first is heard as B and the others well, and every verify is answered truly."""
    text = "call,concept,prompt,said,heard\n0,x,ask,A,B\n0,x,verify,no,no\n1,x,ask,A,A\n1,x,verify,yes,yes\n"
    replay = Replay(read_logs([save(tmp_path / "log.csv", text + "2,x,ask,A,A\n3,x,ask,A,A\n")], {}, {}).log, 0)
    first = replay.play(Thresholds(0, 0, 0).decide, correlated=True)
    assert (first.wrong == (first.call == 1)).all()
    assert first.returns(20, -100).mean() == -1 + 0.75 * 20 - 0.25 * 100
    drawn = replay.play(Thresholds(0, 0, 0).decide, correlated=False)
    assert drawn.wrong[drawn.call == 1].mean() == pytest.approx(0.25, abs=0.04)
    checked = replay.play(ALWAYS_VERIFY.decide, correlated=False)
    assert (checked.wrong.mean(), checked.exchanges.mean()) == pytest.approx((0, 2 / 0.75), abs=0.06)


def test_fitted_policy_beats_careless_thresholds_and_is_calibrated(audit):
    assert "The fitted policy beats your thresholds" in audit["verdict"]
    assert (audit["estimated"], audit["calls"], audit["drift"]) == (False, 500, [])
    assert list(audit["correlated"]) == ["fitted", "tuned", "accept_first", "always_confirm", "yours"]
    city = audit["concepts"]["city"]
    assert city["independent"]["accept_first"]["wrong"]["mean"] == pytest.approx(0.18, abs=0.03)
    interval = city["correlated"]["accept_first"]["wrong"]
    assert interval["high"] - interval["low"] == pytest.approx(4 * np.sqrt(0.18 * 0.82 / 500), rel=0.2)  # of calls
    assert all(group["observed"] == pytest.approx(group["predicted"], abs=0.1) for group in city["calibration"])
    assert {city["confusions"][0]["said"], city["confusions"][0]["heard"]} == {"Austin", "Boston"}
    cheap, *_, dear = city["frontier"]["fitted"]
    assert (cheap["wrong"] > dear["wrong"], cheap["exchanges"] < dear["exchanges"]) == (True, True)


@pytest.mark.thorough
def test_verdict_says_when_thresholds_are_as_good(tmp_path):
    """Confidence alone parts right from wrong here, so nothing can beat a threshold."""
    logs = [
        [row | {"confidence": 0.99 if row["said"] == row["heard"] else 0.1} for row in rows]
        for rows in (FITTING, HELD_OUT)
    ]
    askwise.fit(save(tmp_path / "a.csv", logs[0]), tmp_path)
    assert "tuned thresholds are as good" in askwise.audit(tmp_path, save(tmp_path / "b.csv", logs[1]))["verdict"]


@pytest.mark.thorough
def test_squared_confidences_are_drift_but_a_new_fit_barely_moves_the_return(audit, folder, tmp_path):
    fitting, held_out = (
        save(tmp_path / f"{len(rows)}.csv", with_confidence(rows, lambda c: c * c)) for rows in (FITTING, HELD_OUT)
    )
    stale = askwise.audit(folder / "policy", held_out)
    assert stale["drift"][0].startswith("Confidence for city has drifted")
    assert stale["next_step"].startswith("Fit again on recent calls")
    askwise.fit(fitting, tmp_path)
    fresh = askwise.audit(tmp_path, held_out)
    assert fresh["drift"] == []
    assert fresh["correlated"]["fitted"]["return"]["mean"] == pytest.approx(
        audit["correlated"]["fitted"]["return"]["mean"], abs=0.15
    )


@pytest.mark.thorough
def test_without_true_values_the_verdict_is_an_estimate(audit, folder, tmp_path):
    result = askwise.audit(folder / "policy", save(tmp_path / "log.csv", without(HELD_OUT, "said")), thresholds=[0.3])
    assert re.search("It is an estimate, as the true values were inferred.* beats your", result["verdict"])
    wrong = (each["concepts"]["city"]["correlated"]["accept_first"]["wrong"]["mean"] for each in (result, audit))
    assert next(wrong) == pytest.approx(next(wrong), abs=0.06)


@pytest.mark.thorough
def test_fitting_and_scoring_never_share_a_call(folder, tmp_path):
    with pytest.raises(AskwiseError, match="Audit on other calls"):
        askwise.audit(folder / "policy", folder / "fitting.csv")
    result = askwise.audit(folder / "policy", save(tmp_path / "log.csv", FITTING + make_rows(30, seed=2)))
    assert result["calls"] == 30
    assert "1000 call(s) were left out, as the policy was fitted to them." in result["notes"]
    assert not any(b"c0-1" in path.read_bytes() for path in (folder / "policy").rglob("*.*"))


@pytest.mark.thorough
def test_page_is_self_contained_and_logged_text_stays_text(cli, tmp_path):
    for name, rows in ("a.csv", FITTING[:600]), ("b.csv", HELD_OUT[:200]):
        save(
            tmp_path / name,
            [{key: re.sub("Austin|city", r"<script>\g<0>$x^{", str(v)) for key, v in row.items()} for row in rows],
        )
    cli("fit", "a.csv", "--out", "policy")
    result = json.loads(cli("audit", "policy", "b.csv", "--thresholds", "0.9,0.2", "--json").stdout)
    page = (tmp_path / "policy/audit.html").read_text(encoding="utf-8")
    assert result["verdict"] in page
    assert "<script" not in page
    assert "&lt;script&gt;Austin" in page
    assert [address[:11] for address in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/"] * 2


@pytest.mark.quality
def test_on_real_calls_the_fit_is_near_tuned_thresholds_and_far_above_the_naive_policies(data, tmp_path):
    askwise.fit(data / "dstc2/observations_train.csv", tmp_path)
    result = askwise.audit(tmp_path, data / "dstc2/observations_dev.csv")
    assert (list(result["concepts"]), result["estimated"], result["drift"]) == (
        ["area", "food", "pricerange"],
        False,
        [],
    )
    assert result["correlated"]["tuned"]["lead"]["mean"] > -0.1
    assert result["correlated"]["always_confirm"]["lead"]["low"] > 3
