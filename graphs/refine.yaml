version: 1
description: One agent drafts, a critic finds the faults, and the agent revises until only minor ones are left.
params:
  rounds: 3
  critic: rules   # rules, expert or red-team
  similarity: 0.95
  agent: solver
  prompt: solve
start: draft
nodes:
  draft: {kind: generate, agent: $agent, prompt: $prompt, next: more}
  more: {kind: repeat, times: $rounds, until: settled, similarity: $similarity, next: {again: review}}
  review: {kind: critique, agent: critic, prompt: critique/$critic, next: {major: rewrite}}
  rewrite: {kind: revise, prompt: revise, next: more}
