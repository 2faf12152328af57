"""The parts that depend on which user a domain is simulated with. The benchmark's are loaded only for it."""

from pkgutil import resolve_name
from typing import Any, Literal

from askwise.dialogue.confirmation import Policies
from askwise.dialogue.step import Step
from askwise.domain.domain import Domain
from askwise.english.dictation import DICTATION
from askwise.managers.bayes import BayesianRule, Limits
from askwise.managers.posterior import Posteriors
from askwise.managers.task_view import TaskView

Part = Literal["step", "user", "script", "rule", "task_view", "flat_view"]
_PARTS: dict[str, dict[Part, str]] = {
    "goal": {
        "step": "dialogue.step:Step",
        "user": "simulate.goal_user:GoalUser",
        "script": "managers.script:ScriptManager",
        "rule": "managers.graph_walker:GraphWalker",
        "task_view": "managers.task_view:TaskView",
        "flat_view": "managers.flat_view:FlatView",
    },
    "benchmark": {
        "step": "papers.benchmark.step:BenchmarkStep",
        "user": "papers.benchmark.user:BenchmarkUser",
        "script": "papers.benchmark.managers:BenchmarkScript",
        "rule": "papers.benchmark.managers:BenchmarkWalker",
        "task_view": "papers.benchmark.views:BenchmarkTaskView",
        "flat_view": "papers.benchmark.views:BenchmarkFlatView",
    },
}


def part(domain: Domain, name: Part) -> Any:
    """Its class. The benchmark's extends the goal user's, but for the users themselves."""
    return resolve_name(f"askwise.{_PARTS[domain.spec.user][name]}")


def simulation_step(domain: Domain, policies: Policies | None = None) -> Step:
    """The step that the domain's simulated user is met with."""
    step: Step = part(domain, "step")(domain, DICTATION, policies)
    return step


def task_view(domain: Domain, policies: Policies | None, has_posterior: bool, limits: Limits | None = None) -> TaskView:
    """A learner's view. With `limits`, the Bayesian rule advises it."""
    adviser = BayesianRule(domain, policies, limits) if has_posterior and policies and limits else None
    posteriors = adviser.posteriors if adviser else Posteriors(domain, policies) if has_posterior else None
    view: TaskView = part(domain, "task_view")(domain, posteriors, adviser)
    return view
