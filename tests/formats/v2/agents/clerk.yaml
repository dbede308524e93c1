version: 1
description: Counts.
system: You are {{ name }}, and you count.
knowledge: A dozen is twelve.
temperature: 0.5
top_p: 0.9
max_tokens: 64
