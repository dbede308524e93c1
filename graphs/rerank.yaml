version: 1
description: Several samples, of which a rater picks the best.
params: {agents: 4, rater_model: null, agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: pick}
  pick: {kind: select, agent: rater, model: $rater_model}
