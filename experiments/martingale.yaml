version: 1
description: Simulated and free. Debate leaves an agent's chance of being right flat from round to round, and locks move it.
data: arithmetics
models: [sim]
graphs:
  - single
  - vote
  - debate:rounds=5
  - debate-conformist:rounds=5
  - debate-follower:rounds=5
  - debate-oracle:rounds=5
