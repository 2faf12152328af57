import gymnasium
import numpy as np
import pytest
from deadlines import Deadline
from gymnasium.utils.env_checker import check_env

from askwise.dialogue.acts import OFFER


def make(**options):
    return gymnasium.make("askwise.gym:Dialogue-v0", domain="movie", **options)


@pytest.mark.filterwarnings("error")
def test_environment_passes_the_checker_with_noise_too():
    check_env(make().unwrapped)
    check_env(make(overrides={"simulation.channel.error_rate": 0.3}, render_mode="ansi").unwrapped)


def test_masks_come_in_both_conventions_and_are_the_steps():
    env = make(render_mode="ansi")
    inner = env.unwrapped
    _, info = env.reset(seed=1)
    mask, book = info["action_mask"], inner.actions.index(OFFER)
    assert mask.dtype == np.int8
    assert np.array_equal(mask, env.get_wrapper_attr("action_masks")())
    assert mask[env.action_space.sample(mask)]
    assert {inner.actions[index] for index in np.flatnonzero(mask)} == {*inner.transcript.state.allowed}
    assert not mask[book]
    env.step(book)
    assert "booked" not in env.render()


def test_running_out_of_exchanges_terminates_and_never_truncates():
    overrides = {"simulation.max_exchanges": 2, "simulation.goal_user.timed": False}
    env = gymnasium.make("askwise.gym:Dialogue-v0", overrides=overrides)
    env.reset(seed=0)
    steps = [env.step(0)[1:4] for _ in range(3)]
    assert steps == [(-1, False, False)] * 2 + [(-40, True, False)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_table_features_show_whether_any_row_matches():
    env = make(overrides={"simulation.channel.error_rate": 1, "simulation.goal_user.range_rate": 0})
    seen = set()
    for seed in range(40):
        observation, _ = env.reset(seed=seed)
        task, state = env.unwrapped.domain.tasks["ticket"], env.unwrapped.transcript.state
        days = {"2026-01-07": "today", "2026-01-08": "tomorrow", "2026-01-09": "Friday", "2026-01-10": "Saturday"}
        matches = len(task.table.find(task.query({role: days.get(each, each) for role, each in state.known.items()})))
        assert observation[-18] == bool(matches)
        assert observation[-1] == pytest.approx(np.log1p(matches) / np.log1p(406), abs=1 / 255)
        seen.add(bool(matches))
    assert seen == {True, False}


@pytest.mark.parametrize("view", ["flat", "default"])
@pytest.mark.parametrize("domain", ["movie", "tourist", "clinic"])
def test_every_action_can_be_taken_though_the_mask_rules_it_out(domain, view):
    env = gymnasium.make("askwise.gym:Dialogue-v0", domain=domain, view=view)
    for action in range(env.action_space.n):
        env.reset(seed=action)
        assert env.step(action)[0] in env.observation_space


def test_default_view_has_the_steps_mask_and_rows_can_be_looked_up():
    check_env(inner := make(view="default").unwrapped, skip_render_check=True)
    _, info = inner.reset(seed=1)
    state = inner.transcript.state
    assert {inner.action(state, index) for index in np.flatnonzero(info["action_mask"])} == {*state.allowed}
    deadline = Deadline()
    while state.offer.phase == "none":
        deadline.check()
        _, _, _, _, info = inner.step(np.flatnonzero(info["action_mask"])[-1])
    assert {row["moviename"] for row in inner.rows()} == {state.known["moviename"]}
