"""Fits the concept policies of `rule` and `pomdp` to a data collection with RULE (Varges et al., section 5)."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from askwise.agent import Agent
from askwise.agent.confirmation import Confirmation
from askwise.agent.parts import part, simulation_step
from askwise.confirm import ConceptPolicy
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.fitting import fit_models, fit_paper_models
from askwise.confirm.log import Log
from askwise.confirm.observation_model import ObservationModel
from askwise.confirm.thresholds import ALWAYS_VERIFY, Thresholds, tune_thresholds
from askwise.confirmer.confirmer import Confirmer
from askwise.dialogue.hindsight import without_labels
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.english.synonyms import synonyms_of
from askwise.learn.folder import TRANSCRIPTS
from askwise.learn.settings import BayesSettings, ConfirmSettings
from askwise.learn.wish_fitting import fit_wishes
from askwise.logs.inference import with_inferred_labels
from askwise.logs.rows import LogBuilder, Unusable
from askwise.logs.transcripts import transcript_rows
from askwise.logs.words import Worded, reads_better, worded_concepts
from askwise.managers.bayes import BayesianRule, under_the_rule
from askwise.managers.graph_walker import GraphWalker
from askwise.nlu.word_model import WordModel
from askwise.simulate.outside import Users, has_errors, simulator
from askwise.simulate.text import Wording
from askwise.store.transcript_files import read_transcripts
from askwise.util.errors import AskwiseError
from askwise.util.streams import dialogue_streams

REPROMPT = Thresholds(accept_above=0.5, verify_above=0.5)
LEAST_PRIOR = 0.01  # spread over all values, so that a caller can still give one whose weight is 0
# Of the collection. RULE never verifies, and so would tell nothing about yes and no. Without labels, only a yes tells
# a change of mind from an error.
VERIFYING_SHARE, UNLABELLED_VERIFYING_SHARE = 0.25, 0.75
COLLECTING_THRESHOLD = 0.75  # a wish that is never asked for may never be seen


def fit_agent(
    domain: Domain,
    settings: ConfirmSettings,
    text: Wording | None,
    log: Callable[[str], None],
    people: Sequence[Transcript] = (),
    kept: Agent | None = None,
    prior: Sequence[Transcript] = (),
    users: Users = None,
) -> tuple[Agent, list[Transcript]]:
    """The agent, and the real dialogues that it was fitted to. On a clean channel `rule` needs none.

    Conversations with `people` take the place of the collection. The models of an earlier agent can be `kept`, and its
    simulated collection can be a `prior`.
    """
    if settings.manager == "bayes" and domain.spec.user != "goal":
        raise AskwiseError("--manager bayes cannot talk to the benchmark's user, who takes no list. Choose pomdp.")
    given, words, calls = _given_models(domain, settings.model) if settings.model else ({}, None, 0)
    if kept and kept.confirmation:
        given, words = _for_domain(domain, models_of(kept)) | given, words or kept.confirmation.words
    if settings.manager != "rule":
        needs_data = len(given) < len(domain.concepts)
    else:
        needs_data = has_errors(domain, users) or bool(people)
    if needs_data and people and not spoken(people):
        raise AskwiseError(
            "No stored conversation came through a recogniser, so they show nothing of its errors. Use --manager ddq, "
            "or --no-store."
        )
    collection = (spoken(people) or _collect(domain, settings, text, users)) if needs_data else []
    policies: dict[str, ConceptPolicy] = {}
    if settings.manager != "rule":
        fitted: dict[str, ObservationModel] = {}
        payoffs = under_the_rule(domain, settings.payoffs()) if settings.manager == "bayes" else settings.payoffs()
        if dialogues := [*collection, *prior]:
            heard, words = _read(domain, _as_log(domain, dialogues, settings.labels), settings, words, bool(given))
            fitted = _models(domain, with_inferred_labels(heard, for_fitting=True), settings)
        for concept, model in (fitted | given).items():
            if weights := domain.prior(concept):
                shares = np.array(weights) / sum(weights) + LEAST_PRIOR / len(weights)
                model = replace(model, prior=shares / shares.sum())
            accuracy = model.prior @ model.confusions.accuracy
            log(f"Planning for {concept}: {len(model.values)} values, {accuracy:.0%} heard right")
            policies[concept] = solve_concept(model, payoffs, settings.backups)
    else:
        policies, words = dict(_thresholds(domain, [*collection, *prior], settings)), None
    confirmation = Confirmation(policies, settings.context, settings.max_prompts, words)
    if domain.spec.user == "goal" and (collection or prior):
        wishes = fit_wishes(simulation_step(domain, confirmation), [*collection, *prior])
        confirmation = replace(confirmation, wishes=wishes)
    elif kept and kept.confirmation:
        confirmation = replace(confirmation, wishes=kept.confirmation.wishes)
    agent = _walker(domain, confirmation, settings.threshold, settings.longest_offer)
    if isinstance(settings, BayesSettings):
        agent.manager = BayesianRule(domain, confirmation, settings.limits())
    return replace(agent, settings=settings.model_dump(), real_dialogues=calls + len(collection)), collection


def spoken(people: Sequence[Transcript]) -> list[Transcript]:
    return [each for each in people if each.origin and each.origin.spoken]


def earlier_collection(source: Agent, folder: str | Path, domain: Domain) -> list[Transcript]:
    """The dialogues that a `rule` or `pomdp` was fitted to, if its folder has them and the domain is the same."""
    path = Path(folder).expanduser() / TRANSCRIPTS
    usable = (
        isinstance(source.manager, GraphWalker | BayesianRule) and source.domain.hash == domain.hash and path.is_file()
    )
    return list(read_transcripts(path, domain)) if usable else []


def models_of(agent: Agent) -> dict[str, ObservationModel]:
    return agent.confirmation.models if agent.confirmation else {}


def _for_domain(domain: Domain, models: Mapping[str, ObservationModel]) -> dict[str, ObservationModel]:
    named = {fold(name): model for name, model in models.items()}
    return {
        each: named[fold(each)].for_values(domain.vocabulary(each)) for each in domain.concepts if fold(each) in named
    }


def _given_models(domain: Domain, folder: str) -> tuple[dict[str, ObservationModel], WordModel | None, int]:
    """Those of a policy from `askwise fit` for the domain's concepts, its word model, and its count of real calls."""
    confirmer = Confirmer.load(folder)
    models = _for_domain(domain, {name: each.policy.model for name, each in confirmer.policies.items()})
    if not models:
        raise AskwiseError(f"--set model: {folder} has none of the concepts {', '.join(domain.concepts)}. Rename them.")
    assert confirmer.record
    words = next((each.words for each in confirmer.policies.values() if each.words), None)
    return models, words, 0 if confirmer.record.synthetic else confirmer.record.calls


def _read(
    domain: Domain, log: Log, settings: ConfirmSettings, words: WordModel | None, has_models: bool
) -> tuple[Log, WordModel | None]:
    """The log as the agent will hear it. Given models bring their word model, or were fitted without one.

    A new word model takes the understander's place only if it reads better.
    """
    if not (concepts := worded_concepts(log)) or not (settings.words and settings.calibrated):
        return log, words
    if has_models:
        return Worded(log, synonyms_of(domain), concepts).read_by(words) if words else log, words
    from askwise.logs.word_fitting import fit_words  # brings in JAX

    words, read = fit_words(
        log, {each: domain.vocabulary([*domain.concepts][each]) for each in concepts}, synonyms_of(domain)
    )
    return (read, words) if reads_better(log, read) else (log, None)


def _models(domain: Domain, log: Log, settings: ConfirmSettings) -> dict[str, ObservationModel]:
    models = fit_models(log) if settings.calibrated else fit_paper_models(log, settings.bins)
    pairs = zip(domain.concepts, map(domain.vocabulary, domain.concepts), models, strict=True)
    # A log tidies its values, which a dataset's may not survive.
    return {concept: model if model.values == values else model.for_values(values) for concept, values, model in pairs}


def _thresholds(domain: Domain, collection: list[Transcript], settings: ConfirmSettings) -> dict[str, Thresholds]:
    tuned = [[Thresholds() if settings.verify else REPROMPT]] * len(domain.concepts)
    if collection:
        log = with_inferred_labels(_as_log(domain, collection, settings.labels), for_fitting=True)
        tuned = tune_thresholds(log, [settings.payoffs()], settings.verify)
    given = settings.model_dump(include={"accept_above", "verify_above", "yes_above"}, exclude_none=True)
    if "accept_above" in given and not settings.verify:
        given["verify_above"] = given["accept_above"]
    return {concept: replace(each, **given) for concept, (each,) in zip(domain.concepts, tuned, strict=True)}


def _as_log(domain: Domain, collection: list[Transcript], labels: bool) -> Log:
    builder = LogBuilder({concept: domain.vocabulary(concept) for concept in domain.concepts})
    with_people = any(each.origin for each in collection)
    labels |= not domain.spec.simulation.noisy  # what was heard is then what was said
    for number, transcript in enumerate(collection):
        for row in transcript_rows(transcript if labels else without_labels(domain, transcript), str(number)):
            if row.concept in domain.concepts:
                with suppress(Unusable):  # such as a value too long to be one
                    builder.add(row._replace(synthetic="yes") if with_people and not transcript.origin else row)
    log = builder.build()
    return log if with_people else replace(log, labelled=np.ones(len(log), bool))


def _walker(domain: Domain, confirmation: Confirmation, threshold: float, longest_offer: int) -> Agent:
    return Agent(
        domain, part(domain, "rule")(domain, confirmation, threshold, longest_offer), confirmation=confirmation
    )


def _collect(domain: Domain, settings: ConfirmSettings, text: Wording | None, users: Users) -> list[Transcript]:
    share = UNLABELLED_VERIFYING_SHARE if has_errors(domain, users) and not settings.labels else VERIFYING_SHARE
    verifying, transcripts = round(share * settings.collection), list[Transcript]()
    for name, thresholds, count in (
        ("reprompt", REPROMPT, settings.collection - verifying),
        ("verify", ALWAYS_VERIFY, verifying),
    ):
        confirmation = Confirmation(dict.fromkeys(domain.concepts, thresholds), True, settings.max_prompts)
        agent = _walker(domain, confirmation, max(settings.threshold, COLLECTING_THRESHOLD), settings.longest_offer)
        streams = dialogue_streams(count, "collection", name, settings.seed)
        transcripts += simulator(domain, agent.step, text, users).play(agent.manager, streams)
    return transcripts
