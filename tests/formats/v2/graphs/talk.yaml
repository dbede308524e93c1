version: 1
description: Two clerks talk.
kind: number
params: {rounds: 1}
start: open
nodes:
  open: {kind: generate, agent: clerk, count: 2, prompt: first, next: more}
  more: {kind: repeat, times: $rounds, next: {again: talk, done: tally}}
  talk: {kind: exchange, prompt: again, next: more}
  tally: {kind: vote}
