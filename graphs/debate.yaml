version: 1
description: Agents answer alone, read their peers, answer again, then vote.
params:
  agents: 5
  rounds: 2
  topology: full  # full, ring or hub
  until: none     # agreed ends it as soon as all answers agree
  order: simultaneous  # or sequential
  share: full     # full, key-points or answers
  quorum: null    # go on once this many have replied
  personas: []    # agents to deal to the seats in turn
  agent: solver
  prompt: solve
start: open
nodes:
  open: {kind: generate, agent: $agent, personas: $personas, count: $agents, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, until: $until, next: {again: talk, done: tally}}
  talk: {kind: exchange, topology: $topology, order: $order, share: $share, quorum: $quorum, next: more}
  tally: {kind: vote}
