"""One DQN run for speed.py, by askwise or by Stable-Baselines3. Neither evaluates. Each prints the work it did.

Both have the benchmark's environment, a 273-80-29 tanh network, RMSprop, batches of 16 and a buffer of 5,000.
"""

import json
import sys

EPOCHS = 500


def with_askwise():
    import askwise

    runs = []
    askwise.train("miulab-movie", manager="dqn", preset="paper", settings={"evaluate_every": 0}, watch=runs.append)
    learner = runs[-1].learner
    return {"steps": int(learner.q.real.snapshot()["added"]), "updates": learner.q.descent.updates}


def with_sb3(steps, updates):
    import gymnasium
    import torch
    from stable_baselines3 import DQN

    torch.set_num_threads(1)
    # Rounding down gives it a little less work than askwise did.
    model = DQN(
        "MlpPolicy",
        gymnasium.make("askwise.gym:Dialogue-v0", domain="miulab-movie"),
        policy_kwargs={"net_arch": [80], "activation_fn": torch.nn.Tanh, "optimizer_class": torch.optim.RMSprop},
        learning_rate=1e-3,
        buffer_size=5000,
        batch_size=16,
        gamma=0.9,
        learning_starts=0,
        train_freq=steps // EPOCHS,
        gradient_steps=updates // EPOCHS,
        target_update_interval=steps // EPOCHS,
        seed=0,
        device="cpu",
    )
    model.learn(steps // EPOCHS * EPOCHS)
    return {"steps": model.num_timesteps, "updates": model._n_updates}


if __name__ == "__main__":
    print(json.dumps(with_askwise() if sys.argv[1] == "askwise" else with_sb3(*map(int, sys.argv[2:]))))
