version: 1
description: Debate on news summaries, scored by ROUGE.
data: {source: cnn-dailymail, limit: 30}
graphs:
  - single
  - {graph: debate, grid: {rounds: [1, 2, 3]}}
temperature: 1.0
