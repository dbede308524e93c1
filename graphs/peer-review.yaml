version: 1
description: Agents write, each reviews its peers in one call, all revise, and they vote.
params: {agents: 3, agent: solver, prompt: solve}
start: write
nodes:
  write: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: review}
  review: {kind: critique, of: peers, prompt: critique/peers, next: rewrite}
  rewrite: {kind: revise, next: tally}
  tally: {kind: vote}
