"""Spreads jobs over this machine's cores or over a Ray cluster. Each yields results as they finish."""

import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from typing import Any

from askwise.experiments.job import run_job
from askwise.experiments.plan import Job
from askwise.util.errors import AskwiseError
from askwise.util.threads import ONE_THREAD

FinishedJob = tuple[Job, dict[str, Any] | AskwiseError]  # with its result, or with why it failed


def _attempt(job: Job) -> FinishedJob:
    try:
        return job, run_job(job)
    except AskwiseError as error:
        return job, error
    except Exception as error:
        if job.code is None:
            raise
        return job, AskwiseError(f"its manager failed with {error!r}.")


def on_cores(jobs: Sequence[Job], workers: int | None) -> Iterator[FinishedJob]:
    import loky

    pool = loky.ProcessPoolExecutor(min(workers or loky.cpu_count(), len(jobs)), env=ONE_THREAD)
    try:
        for future in as_completed([pool.submit(_attempt, job) for job in jobs]):
            yield future.result()
    except loky.BrokenProcessPool:
        raise AskwiseError("A worker died, perhaps for lack of memory. Run again with fewer --workers.") from None
    finally:
        pool.shutdown(kill_workers=True)


def on_ray(jobs: Sequence[Job], address: str) -> Iterator[FinishedJob]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise AskwiseError('--ray needs Ray. In askwise\'s folder, run: pip install ".[ray]"') from None
    local: dict[str, Any] = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        ray.init(
            address, log_to_driver=False, logging_level=logging.ERROR, runtime_env={"env_vars": ONE_THREAD}, **local
        )
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise AskwiseError(
            f"--ray: cannot join {address} ({str(error).strip()}). Start the cluster with the same versions of Ray and "
            "Python as here, or use --ray local."
        ) from None
    try:
        remote = ray.remote(_attempt)
        waiting = [remote.remote(job) for job in jobs]
        while waiting:
            (done,), waiting = ray.wait(waiting)
            yield ray.get(done)
    except ray.exceptions.RayError as error:
        raise AskwiseError(f"--ray: a run failed. Is askwise installed on every node? {error}") from None
    finally:
        ray.shutdown()
