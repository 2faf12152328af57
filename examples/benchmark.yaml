# The README's curve: the default learner on the MiuLab benchmark, beside the same learner without planning.
format: 1
domain: miulab-movie
seeds: 10
dialogues: 5000
set: {evaluation_dialogues: 1000}
entries:
  ddq: {manager: ddq}
  dqn: {manager: dqn}
