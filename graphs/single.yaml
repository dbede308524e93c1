version: 1
description: One agent answers once.
params: {agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, prompt: $prompt}
