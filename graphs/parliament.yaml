version: 1
description: A chair leads members of different roles through openings, cross-examination and closings, and sums up with the dissent.
params:
  members: [analyst, skeptic, practitioner]  # each agent file can have its own model and private knowledge
  agents: 3
  rounds: 1   # of cross-examination
  words: 120
start: agenda
nodes:
  agenda: {kind: generate, writes: notes, agent: chair, prompt: parliament/agenda, words: 60, next: opening}
  opening:
    kind: generate
    personas: $members
    count: $agents
    reads: agenda
    prompt: parliament/opening
    words: $words
    next: more
  more: {kind: repeat, times: $rounds, next: {again: questions, done: closing}}
  questions:
    kind: generate
    writes: notes
    agent: chair
    reads: positions
    prompt: parliament/questions
    words: 60
    next: cross
  cross: {kind: exchange, order: sequential, reads: questions, prompt: parliament/cross, words: $words, next: more}
  closing: {kind: exchange, prompt: parliament/closing, words: $words, next: summary}
  summary: {kind: fuse, agent: chair, prompt: parliament/summary, keep: $agents}
