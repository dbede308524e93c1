version: 1
description: One answer, with a cue to think step by step.
params: {agent: solver}
start: open
nodes:
  open: {kind: generate, agent: $agent, prompt: cot}
