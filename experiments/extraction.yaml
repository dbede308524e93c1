version: 1
description: With and without an answer format in the prompt. Score it again with `moot report --extractor last` or `strict`.
data: {source: gsm8k, limit: 300}
graphs: [single, vote, debate]
variants:
  formatted: {}
  free: {parts/format: parts/no-format}
temperature: 1.0
