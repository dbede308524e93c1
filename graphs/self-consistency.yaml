version: 1
description: A vote over step-by-step answers.
params: {agents: 5, stop: none, agent: solver}
start: samples
nodes:
  samples:
    kind: graph
    graph: vote
    params: {agents: $agents, stop: $stop, agent: $agent, prompt: cot}
