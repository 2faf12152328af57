"""An audit's findings in plain words."""

from typing import Any

LABELS = {
    "fitted": "the fitted policy",
    "tuned": "the best tuned thresholds",
    "yours": "your thresholds",
    "always_confirm": "always confirming",
    "accept_first": "accepting the first value",
}


# Inferred labels move a lead by up to about this share of the cost of a wrong value, on DSTC2. No interval shows that.
ESTIMATE_MARGIN = 0.01


def verdict(result: dict[str, Any]) -> str:
    """One policy is better only if the interval of the lead excludes zero on both channels."""
    sentences = []
    margin = result["estimated"] * ESTIMATE_MARGIN * max(each["wrong_cost"] for each in result["concepts"].values())
    for label in ("yours", "tuned") if "yours" in result["correlated"] else ("always_confirm", "tuned"):
        leads = [result[channel][label]["lead"] for channel in ("independent", "correlated")]
        size = f"{abs(leads[1]['mean']):.2f} exchanges a value"
        if all(lead["low"] > margin for lead in leads):
            sentences.append(f"The fitted policy beats {LABELS[label]}, by {size}.")
        elif all(lead["high"] < -margin for lead in leads):
            sentences.append(f"The fitted policy loses to {LABELS[label]}, by {size}.")
        else:
            verb = "is" if label == "always_confirm" else "are"
            edge = ", and on one of the two channels better" * any(lead["high"] < -margin for lead in leads)
            sentences.append(f"On these calls {LABELS[label]} {verb} as good as the fitted policy{edge}.")
    if result["estimated"]:
        sentences.insert(0, "This is an estimate, as the true values were inferred.")
    if result["drift"]:
        sentences.append("The results have drifted since the fit, so fit again.")
    return " ".join(sentences)
