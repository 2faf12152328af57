# Figure 4 of Zhou and Li. The paper's epoch n is at 100 + n real dialogues.
format: 1
domain: miulab-movie
seeds: 10
set: {preset: paper}
entries:
  DQN: {manager: dqn}
  DDQ(2): {manager: ddq, set: {k: 2}}
  DDQ(5): {manager: ddq, set: {k: 5}}
  DDQ(10): {manager: ddq, set: {k: 10}}
  DDQ(20): {manager: ddq, set: {k: 20}}
