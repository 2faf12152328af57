"""`askwise.compare`: runs what an experiment file asks for and has not been run, and reports on all of it."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from askwise.domain.domain import Domain
from askwise.domain.review import ceiling
from askwise.experiments import statistics
from askwise.experiments.imports import have_changed
from askwise.experiments.plan import FORMAT, Job, read_plan
from askwise.experiments.report import MEASURES, REPORT_FILES, unwanted_share, write_report
from askwise.experiments.statistics import estimate
from askwise.experiments.workers import on_cores, on_ray
from askwise.learn.folder import lock
from askwise.simulate.evaluation import conditions
from askwise.util.errors import AskwiseError
from askwise.util.files import write_bytes
from askwise.util.folders import read_json
from askwise.util.validation import check_format

RUNS = "runs"


def compare(
    experiment: str | Path,
    out: str | Path,
    *,
    own_managers: Sequence[str | Path] = (),
    workers: int | None = None,
    ray: str | None = None,
    log: Callable[[str], None] = lambda line: None,
) -> dict[str, Any]:
    """Finished runs are kept in `out`, so the same call goes on after an interruption or with more entries."""
    folder = Path(out).expanduser()
    domain, jobs = read_plan(Path(experiment).expanduser(), [Path(each).expanduser() for each in own_managers])
    with lock(folder):
        _check_folder(folder, domain)
        missing = list({job.key: job for job in jobs if not _is_done(_path(folder, job))}.values())
        log(f"{len(missing)} run(s) to do; {len(jobs) - len(missing)} done before")
        failures = []
        finished = () if not missing else on_ray(missing, ray) if ray else on_cores(missing, workers)
        for n, (job, result) in enumerate(finished, 1):
            name = f"entry {job.entry}, seed {job.seed}"
            if isinstance(result, AskwiseError):
                failures.append(f"{name}: {result}")
            else:
                write_bytes(_path(folder, job), json.dumps(result).encode())
            log(
                f"{n} of {len(missing)}: {name}: "
                + ("failed" if isinstance(result, AskwiseError) else f"success {result['success']:.3f}")
            )
        if failures:  # a report without them would hide a seed
            raise AskwiseError(f"{failures[0]} {len(failures)} run(s) failed, and the others are kept in {folder}.")
        _check_folder(folder, domain)
        runs: dict[str, list[dict[str, Any]]] = {}
        for job in jobs:
            runs.setdefault(job.entry, []).append(read_json(_path(folder, job)))
        summary = _summary(domain, runs)
        write_report(folder, summary, runs)
    return summary


def _path(folder: Path, job: Job) -> Path:
    return folder / RUNS / f"{job.key}.json"


def _is_done(path: Path) -> bool:
    return path.exists() and not have_changed(read_json(path).get("imports", {}))


def _check_folder(folder: Path, domain: Domain) -> None:
    """Results from another table or another simulator are never put side by side."""
    expected = json.loads(json.dumps(conditions(domain)))
    if not (folder / RUNS).is_dir() and (taken := [name for name in REPORT_FILES if (folder / name).exists()]):
        raise AskwiseError(f"{folder / taken[0]} is not from a comparison. Choose another --out.")
    for path in sorted((folder / RUNS).glob("*.json")):
        check_format(run := read_json(path), FORMAT, str(path))
        if not isinstance(run, dict) or not {*MEASURES, *expected, "curve", "samples"} <= run.keys():
            raise AskwiseError(f"{path}: this is not the result of a run. Remove it.")
        for key in "data_hash", "simulator":
            if run[key] != expected[key]:
                raise AskwiseError(
                    f"{path} has another {key}, so its results cannot be compared with these. Choose another --out."
                )


def _summary(domain: Domain, runs: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    entries, rewards = {}, {name: [run["reward"] for run in each] for name, each in runs.items()}
    for name, each in runs.items():
        entry = entries[name] = {
            "settings": {key: value for key, value in each[0]["settings"].items() if key != "seed"},
            "real_dialogues": max(run["real_dialogues"] for run in each),
            "runs": [{key: run[key] for key in ("seed", *MEASURES, "real_dialogues", "cpu_seconds")} for run in each],
        }
        measured = {measure: [run[measure] for run in each] for measure in MEASURES}
        for measure, scores in (measured | {"unwanted": [*map(unwanted_share, each)]}).items():
            entry[measure] = {
                "mean": estimate(statistics.mean, scores),
                "iqm": estimate(statistics.interquartile_mean, scores),
            }
        for key, statistic in ("improvement", statistics.improvement), ("lead", statistics.difference):
            entry[key] = {other: estimate(statistic, rewards[name], rewards[other]) for other in runs if other != name}
    dialogues = next(iter(runs.values()))[0]["dialogues"]
    return {**conditions(domain), "ceiling": ceiling(domain), "dialogues": dialogues, "entries": entries}
