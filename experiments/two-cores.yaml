version: 1
description: A real comparison that is small enough for the embedded model on two cores.
data: {source: commonsenseqa, limit: 60}
graphs:
  - vote:agents=3
  - debate:agents=3,rounds=1
  - debate-conformist:agents=3,rounds=1
  - refine:rounds=1,critic=brief
variants:
  short: {parts/format: parts/short-format}
reply_tokens: 80
max_samples: 10
