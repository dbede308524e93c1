version: 1
description: Debate in which an agent that agreed with the last round's majority keeps its answer.
params: {agents: 5, rounds: 2, topology: full, agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, next: {again: hold, done: tally}}
  hold: {kind: lock, rule: conformist, next: talk}
  talk: {kind: exchange, topology: $topology, next: more}
  tally: {kind: vote}
