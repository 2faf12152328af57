"""`askwise.fit`: from call logs to a saved confirmation policy."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from askwise.confirm import payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.bins import varies
from askwise.confirm.fitting import fit_models, fit_paper_models
from askwise.confirm.log import NOTHING, VERIFIED, Log
from askwise.confirm.storage import pack_policies
from askwise.confirm.thresholds import tune_thresholds
from askwise.confirmer.confirmer import ENOUGH_RESULTS, FORMAT, POLICY_FILE
from askwise.confirmer.fitted_calls import FITTING_FILE, hashed_calls
from askwise.confirmer.listed import SPARES
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.english.synonyms import synonyms_of
from askwise.logs.drift import profile, share_of_new
from askwise.logs.inference import with_inferred_labels
from askwise.logs.privacy import shared_values
from askwise.logs.reading import read_logs
from askwise.logs.words import worded_concepts
from askwise.nlu.word_model import WORDS_FILE
from askwise.nlu.word_model.vocabulary import Synonyms
from askwise.util.arrays import Floats
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import Arrays, nest, pack_arrays
from askwise.util.folders import write_record

PRESETS = ("default", "paper")
PAPER_BACKUPS = 3000
FRONTIER_COSTS = (3, 10, 30, 100, 300, 1000)


def fit(
    logs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    values: Mapping[str, Sequence[str]] | Domain | None = None,
    wrong_cost: float | Mapping[str, float] = 100,
    columns: Mapping[str, str] | None = None,
    preset: str = "default",
    overwrite: bool = False,
) -> dict[str, Any]:
    """Fit and save a policy, and return its record with the rows that were `skipped`.

    `values` may be a domain, whose synonyms then count too. `wrong_cost` is in exchanges: one number,
    or one for each concept with `default` for the rest.
    """
    path = Path(out).expanduser() / POLICY_FILE
    if path.exists() and not overwrite:
        raise AskwiseError(
            f"{path.parent} already holds a policy. Add --overwrite to replace it, or choose another --out."
        )
    if preset not in PRESETS:
        raise AskwiseError(f'--preset: there is no preset "{preset}". {suggest(preset, PRESETS)}')
    synonyms: Synonyms = {}
    if isinstance(domain := values, Domain):
        values, synonyms = {each: domain.vocabulary(each) for each in domain.concepts}, synonyms_of(domain)
    assert not isinstance(values, Domain)
    logged, scale, skipped = read_logs(logs, columns or {}, values or {}, synonyms)
    usable = [concept for concept, known in enumerate(logged.values) if known]
    if not usable:
        if logged.hypotheses.astype(bool).any():
            raise AskwiseError("These logs have words, but no values to find in them. Give --values FILE, or a domain.")
        raise AskwiseError("No value was ever heard in these logs. Check the column `heard`, or give --values.")
    costs = _costs(wrong_cost, logged.concepts)
    listed = {fold(concept): len(known) for concept, known in (values or {}).items()}
    kept = {each: shared_values(logged, each, listed.get(fold(logged.concepts[each]), 0)) for each in usable}
    # A concept that keeps no values is personal, and so are its words.
    worded = {each: kept[each] for each in worded_concepts(logged) if kept[each] and preset == "default"}
    files, read = {}, logged
    if worded:
        from askwise.logs.word_fitting import fit_words  # brings in JAX

        words, read = fit_words(logged, worded, synonyms)
        files[WORDS_FILE] = words.pack()
    log, real = with_inferred_labels(read, for_fitting=True), logged.real()
    models = fit_paper_models(log) if preset == "paper" else fit_models(log)
    tuned_for = [payoffs(cost) for cost in (*FRONTIER_COSTS, *dict.fromkeys(costs))]
    on_readings = tune_thresholds(log, tuned_for)
    thresholds = tune_thresholds(with_inferred_labels(logged, for_fitting=True), tuned_for) if worded else on_readings

    policies, concepts, fitting = {}, {}, dict[str, Arrays]()
    for concept in usable:
        name, model, cost = log.concepts[concept], models[concept], costs[concept]
        error_rate = max(float(1 - model.prior @ (model.confusions.accuracy + model.confusions.silence)), 0)
        model = model.for_values([*kept[concept], *(() if listed.get(fold(name)) else SPARES)])
        # On real calls errors repeat, so the solver's fondness for asking again loses to the plain controller.
        policies[name] = solve_concept(model, payoffs(cost), PAPER_BACKUPS if preset == "paper" else 0)
        frontier: Floats = np.array([astuple(each) for each in thresholds[concept]])
        at_cost = len(FRONTIER_COSTS) + list(dict.fromkeys(costs)).index(cost)
        concepts[name] = {
            "wrong_cost": cost,
            "results": int((read.real().heard[real.concept == concept] != NOTHING).sum()),
            "error_rate": error_rate,
            "thresholds": frontier[at_cost].tolist(),
        }
        if concept in worded:
            concepts[name]["word_thresholds"] = [*astuple(on_readings[concept][at_cost])]
        fitting[name] = {"frontier": frontier[: len(FRONTIER_COSTS)], "profile": profile(real, concept)}
        fitting[name]["new"] = np.array(share_of_new(real, concept, kept[concept]))
    calls = [real.calls[call] for call in np.unique(real.call)]
    record = {"format": FORMAT, "preset": preset, "calls": len(calls), "labelled": bool(logged.labelled.all())}
    record |= {
        "synthetic": bool(logged.synthetic.all()),
        "confidence_scale": scale,
        "concepts": concepts,
        "notes": _notes(logged, concepts, listed, kept),
    }
    arrays = nest(fitting) | hashed_calls(calls, path.parent)
    files = {"policies.npz": pack_policies(policies), FITTING_FILE: pack_arrays(arrays), **files}
    write_record(path, record, files, unnamed=FITTING_FILE)  # so that the same logs give one name under any secret
    return record | {"skipped": skipped}


def _costs(wrong_cost: float | Mapping[str, float], concepts: list[str]) -> list[float]:
    given = wrong_cost if isinstance(wrong_cost, Mapping) else {"default": wrong_cost}
    for name, cost in given.items():
        if fold(name) not in map(fold, ["default", *concepts]):
            raise AskwiseError(f'--wrong-cost: the logs have no concept "{name}". {suggest(name, concepts)}')
        if not 0 < cost <= 1e5:
            raise AskwiseError(
                f"--wrong-cost: {cost} is out of range. Give a number of exchanges above 0, up to 100000."
            )
    by_name = {fold(name): float(cost) for name, cost in given.items()}
    return [by_name.get(fold(concept), by_name.get("default", 100)) for concept in concepts]


def _notes(
    log: Log, concepts: Mapping[str, Any], listed: Mapping[str, int], kept: Mapping[int, list[str]]
) -> list[str]:
    notes = []
    if thin := [name for name, concept in concepts.items() if concept["results"] < ENOUGH_RESULTS]:
        notes.append(f"The data is thin for {', '.join(thin)}, so the policy leans on general assumptions there.")
    if worded := [name for name, concept in concepts.items() if "word_thresholds" in concept]:
        notes.append(f"A word model reads {', '.join(worded)}, so give the policy the recogniser's own words.")
    if log.synthetic.all():
        notes.append("These rows are synthetic. Fit again with real logs beside them, once there are some.")
    elif log.synthetic.any():
        notes.append("The synthetic rows count only as a prior.")
    log = log.real()
    if not varies(log.confidence):
        notes.append("Confidence is absent or never varies, so the policy ignores it.")
    if not log.labelled.all():
        notes.append(f"{np.mean(~log.labelled):.0%} of the rows have no true values, so those were inferred.")
    if not (log.prompt == VERIFIED).any():
        notes.append("No value was ever verified, so how well yes and no are heard is assumed.")
    for concept, (name, values) in enumerate(zip(log.concepts, log.values, strict=True)):
        if not values:
            notes.append(f"No value was ever heard for {name}, so it has no policy.")
            continue
        if added := kept[concept][listed.get(fold(name), len(values)) :]:
            notes.append(f"The logs add {len(added)} value(s) to those given for {name}: {', '.join(added[:5])}.")
        if withheld := len(values) - len(kept[concept]):
            notes.append(
                f"{withheld} value(s) of {name} may be a caller's own, so the policy does not keep them. "
                "If they are not, list them in --values."
            )
    return notes
