version: 1
data: count.jsonl
graphs: [{graph: talk, grid: {rounds: [1]}}]
baseline: {agent: clerk, prompt: first}
max_samples: 3
seed: 7
