version: 1
description: A program recomputes the answer. If it differs, the critic sees its output and the draft is revised.
params: {rounds: 3, agent: solver, prompt: solve}
start: draft
nodes:
  draft: {kind: generate, agent: $agent, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, next: {again: program}}
  program: {kind: generate, writes: notes, agent: coder, prompt: recompute, next: run}
  run: {kind: tool, tool: python, reads: program, input: code, compare: true, next: {failed: review}}
  review: {kind: critique, agent: critic, prompt: critique/math, reads: program, next: {major: rewrite}}
  rewrite: {kind: revise, next: more}
