"""An audit's findings in plain words."""

from statistics import fmean
from typing import Any

LABELS = {
    "fitted": "the fitted policy",
    "tuned_words": "thresholds on the word model",
    "tuned": "the best tuned thresholds",
    "yours": "your thresholds",
    "always_confirm": "always confirming",
    "accept_first": "accepting the first value",
}
# Inferred labels move a lead by up to about this share of the cost of a wrong value, on DSTC2. No interval shows that.
ESTIMATE_MARGIN = 0.01
FEWEST_GOALS = 20  # a concept with fewer is left out, unless all are that small. Then there is no winner.


def mean_figure(result: dict[str, Any], label: str, figure: str) -> float:
    """Over the concepts, on the correlated channel."""
    return fmean(each["correlated"][label][figure]["mean"] for each in result["concepts"].values())


def verdict(result: dict[str, Any]) -> str:
    """What would change for callers, and whether that is worth it."""
    today = _today(result)
    wrong, exchanges = (
        [mean_figure(result, each, key) for each in (today, "fitted")] for key in ("wrong", "exchanges")
    )
    costs = sorted({each["wrong_cost"] for each in result["concepts"].values()})
    calls = "1 call" if result["calls"] == 1 else f"{result['calls']:,} calls"
    sentences = [
        f"With the policy in {result['policy']} in place of {_named(result, today)}, wrong values go from "
        f"{wrong[0]:.1%} to {wrong[1]:.1%}, and exchanges a value from {exchanges[0]:.2f} to {exchanges[1]:.2f}.",
        f"That is from replaying {calls} of {', '.join(result['logs'])}.",
        *["It is an estimate, as the true values were inferred."] * result["estimated"],
        f"A wrong value counts as {' or '.join(f'{each:g}' for each in costs)} exchanges.",
    ]
    for label in today, "tuned":
        if standing := _standing(result, label):
            sentences.append(f"The fitted policy {'beats' if standing > 0 else 'loses to'} {LABELS[label]}.")
        elif _is_own_judge(result):
            sentences.append(f"Without true values it cannot be told whether it beats {LABELS[label]}.")
        else:
            verb = "is" if label == "always_confirm" else "are"
            sentences.append(f"On these calls {LABELS[label]} {verb} as good as the fitted policy.")
    return " ".join(sentences)


def next_step(result: dict[str, Any]) -> str:
    today = _today(result)
    if result["drift"]:
        return "Fit again on recent calls, since the results have drifted."
    if _standing(result, "tuned") < 0 and _standing(result, today) <= 0:
        return "Try the tuned thresholds that the audit's page gives for each concept."
    if _standing(result, today) > 0:
        return f"Run the policy from your agent, with askwise.Confirmer.load({result['policy']!r})."
    keep = f"Stay with {LABELS[today]} for now, and"
    if result["estimated"]:
        return f"{keep} audit again with a column `said` for some 200 calls."
    if "tuned_words" not in result["correlated"]:
        return f"{keep} fit again with the recogniser's words in a column `hypotheses`."
    return f"{keep} fit again once there are more calls."


def _today(result: dict[str, Any]) -> str:
    return "yours" if result["thresholds"] else "always_confirm"


def _named(result: dict[str, Any], label: str) -> str:
    uses = zip(("accept from", "verify from", "believe a yes from"), result["thresholds"], strict=False)
    return LABELS[label] + f" ({', '.join(f'{use} {each:g}' for use, each in uses)})" * (label == "yours")


def _standing(result: dict[str, Any], label: str) -> int:
    """1 or -1 only if the interval of the fitted policy's lead excludes zero on both channels."""
    margin = result["estimated"] * ESTIMATE_MARGIN * max(each["wrong_cost"] for each in result["concepts"].values())
    if max(each["goals"] for each in result["concepts"].values()) < FEWEST_GOALS:
        return 0
    leads = [result[channel][label]["lead"] for channel in ("independent", "correlated")]
    wins = all(lead["low"] > margin for lead in leads) and not _is_own_judge(result)
    return wins - all(lead["high"] < -margin for lead in leads)


def _is_own_judge(result: dict[str, Any]) -> bool:
    """Whether the true values were inferred from the policy's own word model, which makes every other look worse."""
    return bool(result["estimated"] and "tuned_words" in result["correlated"])
