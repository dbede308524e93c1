version: 1
description: One conversation that reviews its own answer until it is content.
params: {rounds: 3, agent: solver, prompt: solve}
start: draft
nodes:
  draft: {kind: generate, agent: $agent, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, next: {again: reflect}}
  reflect: {kind: critique, isolated: false, prompt: critique/self, next: {major: rewrite}}
  rewrite: {kind: revise, next: more}
