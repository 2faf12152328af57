"""The MiuLab benchmark against recordings of the reference."""

import gzip
import json
import math
from functools import cache
from random import Random
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from deadlines import Deadline
from gymnasium.utils.env_checker import check_env

import askwise
from askwise import ANY, Act, Action
from askwise.dialogue.acts import CLOSE, OFFER
from askwise.dialogue.agent_acts import Question
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.domain.symbols import NONE, OK
from askwise.simulate.loop import Simulator

SPECIAL = {"I do not care": ANY, "NO VALUE MATCHES!!!": NONE, "Ticket Available": OK}
CORE = ["numberofpeople", "city", "date", "starttime", "theater"]
RARE = ["state", "distanceconstraints", "zip", "video_format", "theater_chain"]
ANSWER = ["starttime", "date", "theater"]


@pytest.fixture(scope="module")
def benchmark(data):
    return askwise.load_domain("miulab-movie")


class AsRecorded:
    """In place of a random stream: takes the recorded option, and fails if the user could not have drawn it."""

    def __init__(self, *draws):
        self.draws = list(draws)

    def choice(self, options):
        draw = self.draws.pop(0)
        assert draw in options
        return draw


def same(act, recorded):
    inform = {slot: SPECIAL.get(value, value) for slot, value in recorded["inform"].items()}
    return (act.type, act.inform, list(act.request)) == (recorded["act"], inform, recorded["request"])


def test_every_recorded_dialogue_replays(benchmark, reference):
    simulator = Simulator(benchmark)
    with gzip.open(reference / "user_traces.jsonl.gz") as file:
        traces = [json.loads(line) for line in file]
    assert len(traces) == 1500
    for trace in traces:
        first = trace["first"]
        second_role = next((role for role in first["inform"] if role != "moviename"), "moviename")
        rng = AsRecorded(benchmark.goals[trace["goal"]], second_role, *first["request"])
        dialogue = simulator.start(rng)
        assert same(dialogue.transcript.opening.said, first)
        for turn in trace["turns"]:
            rng.draws = [*turn["user"]["inform"], *turn["user"]["request"]]
            simulator.exchange([dialogue], [Action(*turn["action"])])
            exchange = dialogue.transcript.exchanges[-1]
            assert same(exchange.agent, turn["agent"])
            assert same(exchange.user.said, turn["user"])
            assert exchange.reward == turn["reward"]
            assert dialogue.transcript.success is {1: True, 0: None, -1: False}[turn["status"]]


def ask_open(state, roles):
    seen = {*state.known, *state.wanted, *state.asked}
    return next((Action("request", role) for role in roles if role not in seen), None)


def answer_wanted(state):
    return next((Action("inform", slot) for slot in ANSWER if slot in state.wanted), None)


def just_booked(state):
    return state.agent_act is not None and "taskcomplete" in state.agent_act.inform


def script(state, actions, rng):
    roles = ["moviename", "starttime", "city", "date", "theater", "numberofpeople"]
    return [*(Action("request", role) for role in roles), OFFER, CLOSE][state.turns // 2]


def uniform(state, actions, rng):
    return rng.choice(actions)


def careful(state, actions, rng):
    return ask_open(state, CORE + RARE) or answer_wanted(state) or (CLOSE if just_booked(state) else OFFER)


def careful_25(state, actions, rng):
    return (uniform if rng.random() < 0.25 else careful)(state, actions, rng)


def probe(state, actions, rng):
    if request := ask_open(state, CORE):
        return request
    if "taskcomplete" not in state.known:
        return OFFER
    if state.user_act.type == "deny" or ANY in state.user_act.inform.values():
        return ask_open(state, RARE) or CLOSE
    return OFFER if state.agent_act.type == "request" else answer_wanted(state) or CLOSE


def eager(state, actions, rng):
    if just_booked(state):
        return CLOSE
    if state.user_act.request not in ((), ("ticket",)):
        return Action("inform", state.user_act.request[0])
    return OFFER if state.user_act.type == "thanks" else Action("inform", "ticket")


@pytest.mark.parametrize("policy", [script, uniform, careful, careful_25, probe, eager])
@pytest.mark.thorough
def test_policies_score_as_in_the_reference(reference, policy):
    entries = json.loads((reference / "policy_stats.json").read_text())["policies"]
    expected = next(entry for entry in entries if entry["name"] == policy.__name__ and not entry["slot_err_prob"])
    env, rng = gymnasium.make("askwise.gym:Dialogue-v0", domain="miulab-movie"), Random(0)
    inner, results = env.unwrapped, []
    env.reset(seed=0)
    for _ in range(min(expected["dialogues"], 6000)):
        env.reset()
        rewards, ended = [], False
        deadline = Deadline()
        while not ended:
            deadline.check()
            action = policy(inner.transcript.state, inner.actions, rng)
            _, reward, ended, _, info = env.step(inner.actions.index(action))
            rewards.append(reward)
        results.append((info["is_success"], 2 * len(rewards), sum(rewards)))
    for name, ours in zip(("success_rate", "mean_turns", "mean_reward"), np.transpose(results), strict=True):
        error = math.hypot(expected[f"{name}_se"], ours.std() / math.sqrt(len(ours)))  # of the difference
        assert abs(ours.mean() - expected[name]) <= 3 * error, name


def test_environment_has_the_benchmarks_spaces_and_passes_the_checker(data):
    env = gymnasium.make("askwise.gym:Dialogue-v0", domain="miulab-movie").unwrapped
    check_env(env)
    roles = "moviename theater starttime date numberofpeople state city zip distanceconstraints video_format"
    roles = [*roles.split(), "theater_chain", "price"]
    assert env.actions == [
        *map(Action, ["confirm_question", "confirm_answer", "thanks", "deny"]),
        *(Action("inform", slot) for slot in [*roles, "taskcomplete", "ticket"] if slot != "numberofpeople"),
        *(Action("request", role) for role in roles),
    ]
    assert env.observation_space.shape == (273,)
    assert env.domain.slots == (data / "miulab/slot_set.txt").read_text().split()


def test_exactly_ten_goals_are_out_of_reach(benchmark):
    manager = SimpleNamespace(choose=lambda states: [careful(state, None, None) for state in states])
    played = askwise.simulate_dialogues(askwise.Agent(benchmark, manager), 3000)
    failed = {id(transcript.goal) for transcript in played if not transcript.success}
    positions = [position for position, goal in enumerate(benchmark.goals) if id(goal) in failed]
    assert positions == [15, 16, 23, 50, 66, 79, 83, 91, 104, 118]


def test_held_out_goals_share_nothing_with_training_not_even_a_duplicate(data):
    domain = askwise.load_domain("miulab-movie", {"simulation.held_out": 0.2})

    def drawn(test):
        goals, rng = Goals(domain, test), Random(0)
        draws = [goals.draw(rng) for _ in range(3000)]
        return {(frozenset(goal.constraints.items()), frozenset(goal.questions)) for goal in draws}

    assert (len(drawn(False)), len(drawn(True)), len(drawn(False) | drawn(True))) == (72, 18, 90)


def test_noise_does_not_reach_the_users_memory(data):
    """Answers are misheard. The user still knows what it said, so asking again repairs the dialogue."""
    domain = askwise.load_domain("miulab-movie", {"simulation.channel.error_rate": 0.5})
    goal = Goal({"moviename": "zootopia", "numberofpeople": "2"})
    repaired = 0
    for seed in range(40):
        rng, simulator = Random(seed), Simulator(domain)
        simulator._goals.draw = lambda rng: goal
        dialogue = simulator.start(rng)
        state = dialogue.transcript.state
        misheard = [role for role in state.known if state.known[role] != goal.constraints[role]]
        for role, value in goal.constraints.items():
            while state.known.get(role) != value and state.turns < 30:
                simulator.exchange([dialogue], [Action("request", role)])
        simulator.exchange([dialogue], [OFFER])
        simulator.exchange([dialogue], [CLOSE])
        assert dialogue.transcript.success
        repaired += bool(misheard)
    assert repaired > 10


def test_agents_answer_narrows_the_search(data):
    agent, state = askwise.train("miulab-movie", manager="rule"), askwise.DialogueState()
    assert agent.turn(state, Act("request", {"moviename": "no such movie"}, ("theater",))).type == "request"
    assert agent.step.say(state, Action("inform", "theater"))[0].inform == {"theater": NONE}
    agent.turn(state, Act("inform", {"moviename": "zootopia"}))
    assert agent.step.say(state, Action("inform", "ticket"))[0].inform == {"ticket": NONE}


@pytest.mark.parametrize(("answers", "available"), [("describe", OK), ("constrain", NONE)])
def test_only_constraining_answers_narrow_the_search(make_domain, answers, available):
    agent = askwise.train(make_domain(), manager="script", settings={"answers": answers, "user": "benchmark"})
    state = askwise.DialogueState()
    assert agent.step.say(state, Action("inform", "area"))[0].inform == {"area": "north"}
    agent.turn(state, Act("inform", {"food": "thai"}))
    assert agent.step.say(state, Action("inform", "booking"))[0].inform == {"booking": available}


@pytest.mark.parametrize("manager", ["script", "rule"])
def test_a_chat_with_an_agent_of_the_benchmark_still_waits_for_consent(data, manager):
    chat = askwise.train("miulab-movie", manager=manager).start(book=lambda result: None)
    turn = chat.reply(Act("inform", {"moviename": "zootopia", "numberofpeople": "2", "city": "seattle"}))
    deadline = Deadline()
    while turn.expects != "consent":
        deadline.check()
        assert turn.result is None
        turn = chat.reply("any")
    assert chat.reply("yes").result.row == turn.rows[0]


@pytest.mark.parametrize("said", ["four", "4", "seattle", "Seattle", "deadpool", "the witch"])
def test_of_a_values_spellings_the_one_that_was_typed_is_heard(data, said):
    """The benchmark's user takes any other for a wrong value."""
    role = {"four": "numberofpeople", "4": "numberofpeople", "seattle": "city"}.get(said.lower(), "moviename")
    agent, state = _rule_agent(), askwise.DialogueState(agent_act=Question("request", role))
    assert ("inform", role, said) in [each[:3] for each in agent.listener.understand(f"How about {said}?", state)]


@cache
def _rule_agent():
    return askwise.train("miulab-movie", manager="rule")
