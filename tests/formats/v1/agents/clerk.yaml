version: 1
description: Counts.
system: You count.
temperature: 0.5
top_p: 0.9
max_tokens: 64
