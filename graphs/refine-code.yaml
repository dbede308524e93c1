version: 1
description: A critic reviews the code with the tests' real output in hand. The draft that passes most tests wins.
kind: code
params: {rounds: 3, agent: solver, prompt: solve}
start: draft
nodes:
  draft: {kind: generate, agent: $agent, prompt: $prompt, next: test}
  test: {kind: tool, tool: tests, input: code, next: more}
  more: {kind: repeat, times: $rounds, next: {again: review, done: best}}
  review:
    kind: critique
    agent: critic
    prompt: critique/code
    trust_tools: true
    next: {minor: best, major: rewrite}
  rewrite: {kind: revise, next: test}
  best: {kind: select, tool: tests, among: history}
