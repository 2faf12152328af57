# The default learner, with and without a filter on its planned dialogues. Add --with examples/discriminator.py.
format: 1
domain: movie
seeds: 3
real_dialogues: 50
entries:
  ddq: {manager: ddq}
  filtered: {manager: discriminator}
