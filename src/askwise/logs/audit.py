"""`askwise.audit`: replays held-out calls against a fitted policy and against thresholds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from askwise.confirm import Observation, payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.bins import varies
from askwise.confirm.log import UNKNOWN, Log
from askwise.confirm.thresholds import ALWAYS_VERIFY, Thresholds
from askwise.confirmer.confirmer import Confirmer, read_policy_record
from askwise.confirmer.fitted_calls import are_fitted, read_fitting
from askwise.confirmer.listed import ListPolicy
from askwise.logs.drift import drift
from askwise.logs.fit import FRONTIER_COSTS
from askwise.logs.inference import with_inferred_labels
from askwise.logs.privacy import shared_values
from askwise.logs.reading import read_logs
from askwise.logs.replay import Decide, Outcomes, Replay
from askwise.logs.verdict import FEWEST_GOALS, next_step, verdict
from askwise.logs.words import Worded
from askwise.nlu.word_model import WordModel
from askwise.store.postgresql import name_of
from askwise.util.arrays import Floats
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays, unnest
from askwise.util.streams import array_stream

CHANNELS = {"independent": False, "correlated": True}
BASELINES = {"accept_first": Thresholds(0, 0, 0), "always_confirm": ALWAYS_VERIFY}
RESAMPLES = 1000


def audit(
    policy: str | Path,
    logs: str | Path | Sequence[str | Path],
    *,
    thresholds: Sequence[float] = (),
    columns: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """`thresholds` are those in use today, on the logs' scale: accept, and if wanted verify and yes."""
    confirmer, (saved, parts) = Confirmer.load(policy), read_policy_record(policy)
    fitting = unnest(read_fitting(parts))
    listed = {name: list(each.spellings.values()) for name, each in confirmer.policies.items()}
    worded = [concept for concept, each in enumerate(confirmer.policies.values()) if each.words]
    words = WordModel.load(parts) or WordModel()
    logged, scale, skipped = read_logs(logs, columns or {}, listed, words.synonyms)
    logged, notes = _held_out(logged.real(), fitting[""], parts.parent)
    notes += ["These rows are synthetic, so the verdict says little about real callers."] * bool(logged.synthetic.all())
    log = with_inferred_labels(Worded(logged, words.synonyms, worded).read_by(words), for_fitting=False)
    as_logged = replace(logged, said=log.said, was_right=log.was_right)
    if worded and not logged.labelled.all():
        notes.append("The true values were inferred from the word model's own readings, which favours it.")
    replays = _replays(log, len(listed), notes)
    if not varies(logged.confidence):
        notes.append("Confidence is absent or never varies here, so thresholds on it cannot work. Check --column.")
    baselines = BASELINES | ({"yours": _own(thresholds, scale)} if thresholds else {})

    # Every figure is weighed by the same resamples of the calls, so that differences are paired. Row 0 is the data.
    calls = np.unique(np.concatenate([replay.calls for replay in replays.values()]))
    weights = np.vstack([np.ones(len(calls)), array_stream("bootstrap").poisson(size=(RESAMPLES, len(calls)))])

    def resampled(outcomes: Outcomes, figures: Floats) -> Floats:
        index = calls.searchsorted(outcomes.call)
        totals, counts = (weights @ np.bincount(index, each, len(calls)) for each in (figures, None))
        return np.divide(totals, counts, out=np.full(len(totals), figures.mean()), where=counts > 0)

    concepts, returns, drifts = {}, dict[tuple[str, str], list[Floats]](), list[str]()
    for concept, replay in replays.items():
        name = log.concepts[concept]
        record, fitted = saved.concepts[name], confirmer.policies[name]
        # Only the first two hear what the word model makes of the words.
        plain = Replay(as_logged, concept) if concept in worded else replay
        policies: dict[str, tuple[Replay, Decide]] = {"fitted": (replay, fitted.decide)}
        if worded:
            policies["tuned_words"] = replay, Thresholds(*(record.word_thresholds or record.thresholds)).decide
        policies["tuned"] = plain, Thresholds(*record.thresholds).decide
        policies |= {label: (plain, each.decide) for label, each in baselines.items()}
        scores: dict[str, dict[str, Any]] = {channel: {} for channel in CHANNELS}
        for label, (played, decide) in policies.items():
            for channel, correlated in CHANNELS.items():
                outcomes = played.play(decide, correlated)
                worth = resampled(outcomes, outcomes.returns(*payoffs(record.wrong_cost)[:2]))
                returns.setdefault((channel, label), []).append(worth)
                figures = {key: resampled(outcomes, getattr(outcomes, key) * 1.0) for key in ("wrong", "exchanges")}
                scores[channel][label] = {key: _interval(each) for key, each in ({"return": worth} | figures).items()}
        concepts[name] = scores | {
            "goals": replay.goals,
            "wrong_cost": record.wrong_cost,
            "thresholds": [threshold * scale for threshold in record.thresholds],
            "frontier": _frontier(replay, plain, fitted, fitting[name]["frontier"]),
            "calibration": _calibration(log, concept, fitted),
            "confusions": _confusions(log, concept, shared_values(logged, concept, len(listed[name]))),
        }
        drifts += drift(fitting[name]["profile"], float(fitting[name].get("new", 0)), logged, concept, listed[name])

    overall: dict[str, Any] = {channel: {} for channel in CHANNELS}
    for (channel, label), each in returns.items():
        lead = np.mean(returns[channel, "fitted"], axis=0) - np.mean(each, axis=0)
        overall[channel][label] = {"return": _interval(np.mean(each, axis=0)), "lead": _interval(lead)}
    result = {
        "policy": str(policy),
        "logs": [Path(name_of(each)).name for each in ([logs] if isinstance(logs, str | Path) else logs)],
        "thresholds": [*thresholds],
        "estimated": not logged.labelled.all(),
        "calls": len(np.unique(log.call)),
        **overall,
        "concepts": concepts,
    }
    result |= {"confidence_scale": scale, "drift": drifts, "notes": notes, "skipped": skipped}
    return {"verdict": verdict(result), "next_step": next_step(result), **result}


def _frontier(replay: Replay, plain: Replay, fitted: ListPolicy, tuned: Floats) -> dict[str, list[dict[str, float]]]:
    """Wrong values against exchanges on the correlated channel, as the cost of a wrong value grows."""
    models = (ListPolicy(solve_concept(fitted.policy.model, payoffs(cost), backups=0)) for cost in FRONTIER_COSTS)
    curves = {"fitted": [each.decide for each in models], "tuned": [Thresholds(*row).decide for row in tuned.tolist()]}
    replays = {"fitted": replay, "tuned": plain}
    return {
        label: [
            {"wrong_cost": cost, "wrong": float(played.wrong.mean()), "exchanges": float(played.exchanges.mean())}
            for cost, played in zip(
                FRONTIER_COSTS, (replays[label].play(decide, True) for decide in curve), strict=True
            )
        ]
        for label, curve in curves.items()
    }


def _held_out(log: Log, fitted: Arrays, policy: Path) -> tuple[Log, list[str]]:
    if (is_fitted := are_fitted(log.calls, fitted, policy)) is None:
        return log, [
            "The secret that this policy was fitted with is not here, so calls that it was fitted to are not left out, "
            "and would flatter it. Give that secret as ASKWISE_SECRET."
        ]
    shared = is_fitted[log.call]
    if shared.all():
        raise AskwiseError(
            "Every call here has the id of one that the policy was fitted to, which would flatter it. "
            "Audit on other calls; if these are other calls, give them ids of their own."
        )
    count = len(np.unique(log.call[shared]))
    return log.select(~shared), [f"{count} call(s) were left out, as the policy was fitted to them."] * bool(count)


def _replays(log: Log, fitted: int, notes: list[str]) -> dict[int, Replay]:
    """The concepts that the policy knows come first in the log."""
    playable = {concept: replay for concept in range(fitted) if (replay := Replay(log, concept)).playable}
    replays = {concept: replay for concept, replay in playable.items() if replay.goals >= FEWEST_GOALS} or playable
    if not replays:
        raise AskwiseError(f"These logs have no values for {', '.join(log.concepts[:fitted])}. Audit on logs that do.")
    if left_out := [log.concepts[concept] for concept in np.unique(log.concept).tolist() if concept not in replays]:
        notes.append(f"{', '.join(left_out)}: left out, for too few values or no policy.")
    if min(replay.goals for replay in replays.values()) < FEWEST_GOALS:
        notes.append("The data is thin, so the intervals are too narrow. Audit on more calls.")
    if len(np.unique(log.was_right[log.was_right != UNKNOWN])) < 2:
        notes.append("The logs lack answers to verifies of right or of wrong values, so usual ones are assumed.")
    return replays


def _own(thresholds: Sequence[float], scale: float) -> Thresholds:
    if len(thresholds) > 3 or not all(0 <= each <= scale for each in thresholds):
        raise AskwiseError(f"--thresholds: give ACCEPT, or ACCEPT,VERIFY, or ACCEPT,VERIFY,YES, from 0 to {scale:g}.")
    return Thresholds(*[*(each / scale for each in thresholds), 0, 0][:3])


def _interval(resamples: Floats) -> dict[str, float]:
    low, high = np.quantile(resamples[1:], [0.025, 0.975]).tolist()
    return {"mean": float(resamples[0]), "low": low, "high": high}


def _calibration(log: Log, concept: int, fitted: ListPolicy) -> list[dict[str, float]]:
    """The policy's probability after one result, against how often its best value was right, in up to 8 groups."""
    values, pairs = log.values[concept], []
    for row in array_stream("calibration").permutation(np.flatnonzero(log.results & (log.concept == concept)))[:5000]:
        decision = fitted.decide([Observation(values[log.heard[row]], log.confidence_at(row))])
        pairs.append((decision.probability or 0, decision.value == values[log.said[row]]))
    groups = np.array_split(np.array(sorted(pairs, key=lambda pair: pair[0])), min(len(pairs) // 30 + 1, 8))
    return [{"predicted": g[:, 0].mean(), "observed": g[:, 1].mean(), "results": len(g)} for g in groups if len(g)]


def _confusions(log: Log, concept: int, shared: list[str]) -> list[dict[str, Any]]:
    """The page is kept with the policy, so it names no value that the policy would not keep."""
    rows, values = log.results & (log.concept == concept) & (log.said != log.heard), log.values[concept]
    codes = np.flatnonzero(np.isin(values, shared))
    rows &= np.isin(log.said, codes) & np.isin(log.heard, codes)
    counts = Counter(zip(log.said[rows].tolist(), log.heard[rows].tolist(), strict=True))
    return [{"said": values[said], "heard": values[heard], "times": n} for (said, heard), n in counts.most_common(5)]
