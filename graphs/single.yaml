version: 1
description: One agent answers once.
params: {agent: solver, prompt: solve}
runs: 5  # an experiment scores it by the mean of five runs, not by their vote
start: open
nodes:
  open: {kind: generate, agent: $agent, prompt: $prompt}
