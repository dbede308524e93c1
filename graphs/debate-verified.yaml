version: 1
description: Debate in which an answer that a program has confirmed is locked. The oracle's benefit without labels.
params: {agents: 5, rounds: 2, topology: full, programs: 1, agent: solver, prompt: solve}
start: open
nodes:
  open: {kind: generate, agent: $agent, count: $agents, prompt: $prompt, next: program}
  program: {kind: generate, writes: notes, agent: coder, count: $programs, prompt: recompute, next: more}
  more: {kind: repeat, times: $rounds, next: {again: verify, done: tally}}
  verify: {kind: tool, tool: python, reads: program, input: code, compare: true, next: hold}
  hold: {kind: lock, rule: verified, next: talk}
  talk: {kind: exchange, topology: $topology, next: more}
  tally: {kind: vote}
