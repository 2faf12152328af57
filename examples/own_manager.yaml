format: 1
domain: movie
seeds: 3
real_dialogues: 50
entries:
  popular: {manager: popular_roles, set: {least_share: 0.15}}
  ddq: {manager: ddq}
