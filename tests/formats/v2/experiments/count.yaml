version: 1
description: Does talking help the clerks?
data: count.jsonl
graphs:
  - {graph: vote, params: {agents: 2}}
  - {graph: talk, grid: {rounds: [1]}}
baseline: {agent: clerk, prompt: first}
max_samples: 3
split_by: [size]
seed: 7
