version: 1
description: Debate in which an answer that matches gold is locked for good. A diagnostic that needs labels.
params: {agents: 5, rounds: 2, topology: full, agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, next: {again: hold, done: tally}}
  hold: {kind: lock, rule: oracle, next: talk}
  talk: {kind: exchange, topology: $topology, next: more}
  tally: {kind: vote}
