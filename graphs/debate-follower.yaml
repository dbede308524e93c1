version: 1
description: Debate in which an agent may adopt the last round's majority instead of answering.
params: {agents: 5, rounds: 2, topology: full, chance: 0.3, agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, next: {again: hold, done: tally}}
  hold: {kind: lock, rule: follower, chance: $chance, next: talk}
  talk: {kind: exchange, topology: $topology, next: more}
  tally: {kind: vote}
