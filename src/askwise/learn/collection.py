"""Fits the concept policies of `rule` and `pomdp` to a data collection with RULE (Varges et al., section 5)."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from askwise.agent import Agent
from askwise.confirm import ConceptPolicy, Payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.fitting import Result, fit_models
from askwise.confirm.thresholds import Thresholds, tune_thresholds
from askwise.dialogue.confirmation import ANSWERS, Confirmation, verified
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.learn.settings import ConfirmSettings
from askwise.managers.graph_walker import GraphWalker
from askwise.simulate.loop import Simulator
from askwise.streams import dialogue_streams

REPROMPT = Thresholds(accept_above=0.5, verify_above=0.5)
ALWAYS_VERIFY = Thresholds(accept_above=2, verify_above=0, yes_above=0)
VERIFYING_SHARE = 0.25  # of the collection. RULE never verifies, and so would tell nothing about yes and no.


def fit_agent(domain: Domain, settings: ConfirmSettings, log: Callable[[str], None]) -> tuple[Agent, list[Transcript]]:
    """The agent, and the real dialogues that it was fitted to. On a clean channel `rule` needs none."""
    needs_data = settings.manager == "pomdp" or domain.spec.simulation.channel.noisy
    collection = _collect(domain, settings) if needs_data else []
    results, payoffs = list(_results(domain, collection)), settings.payoffs()
    policies: dict[str, ConceptPolicy]
    if settings.manager == "pomdp":
        models = fit_models(results, _priors(domain, collection if settings.learn_prior else []), settings.bins)
        policies = {}
        for concept, model in models.items():
            log(f"Solving {concept}: {len(model.values)} values, error rate {model.confusions.error_rate:.2f}")
            policies[concept] = solve_concept(model, payoffs, settings.backups)
    else:
        policies = dict(_thresholds(list(domain.concepts), results, payoffs, settings))
    agent = _walker(domain, Confirmation(policies, settings.context, settings.max_prompts))
    return replace(agent, settings=settings.model_dump(), real_dialogues=len(collection)), collection


def _thresholds(
    concepts: list[str], results: list[Result], payoffs: Payoffs, settings: ConfirmSettings
) -> dict[str, Thresholds]:
    untuned = dict.fromkeys(concepts, Thresholds() if settings.verify else REPROMPT)
    tuned = tune_thresholds(results, concepts, payoffs, settings.verify) if results else untuned
    given = settings.model_dump(include={"accept_above", "verify_above", "yes_above"}, exclude_none=True)
    if "accept_above" in given and not settings.verify:
        given["verify_above"] = given["accept_above"]
    return {concept: replace(thresholds, **given) for concept, thresholds in tuned.items()}


def _walker(domain: Domain, confirmation: Confirmation) -> Agent:
    return Agent(domain, GraphWalker(domain, confirmation.max_prompts), confirmation=confirmation)


def _collect(domain: Domain, settings: ConfirmSettings) -> list[Transcript]:
    verifying, transcripts = round(VERIFYING_SHARE * settings.collection), list[Transcript]()
    for name, thresholds, count in (
        ("reprompt", REPROMPT, settings.collection - verifying),
        ("verify", ALWAYS_VERIFY, verifying),
    ):
        agent = _walker(domain, Confirmation(dict.fromkeys(domain.concepts, thresholds), True, settings.max_prompts))
        streams = dialogue_streams(count, "collection", name, settings.seed)
        transcripts += Simulator(domain, tracker=agent.tracker).play(agent.manager, streams)
    return transcripts


def _results(domain: Domain, transcripts: Iterable[Transcript]) -> Iterator[Result]:
    """What was said beside what was heard. The paper's model has no place for drops and insertions."""
    for transcript in transcripts:
        for prompt, reply in (None, transcript.opening), *((each.agent, each.user) for each in transcript.exchanges):
            said, heard = reply.said, reply.heard
            if (question := verified(prompt)) and said.type in ANSWERS and heard.type in ANSWERS:
                concept = domain.concept_of[question[0]]
                yield Result(concept, ANSWERS[said.type], ANSWERS[heard.type], heard.type_confidence)
            for role, value in said.inform.items():
                if role in heard.inform:
                    confidence = heard.confidence[role] if heard.confidence else 1
                    yield Result(domain.concept_of[role], value, heard.inform[role], confidence)


def _priors(domain: Domain, transcripts: Iterable[Transcript]) -> dict[str, dict[str, float]]:
    """The domain file's weights, or else one more than the number of times that a user settled on each value."""
    counts: Counter[tuple[str, str]] = Counter()
    for transcript in transcripts:
        said = {role: value for reply in transcript.replies() for role, value in reply.said.inform.items()}
        counts.update((domain.concept_of[role], value) for role, value in said.items())
    priors = {}
    for concept in domain.concepts:
        values = domain.vocabulary(concept)
        weights = domain.prior(concept) or [1.0 + counts[concept, value] for value in values]
        priors[concept] = dict(zip(values, weights, strict=True))
    return priors
