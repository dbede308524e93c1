version: 1
description: The default answerer.
system: You solve problems carefully and explain your reasoning briefly.
temperature: 0.7
top_p: 0.9
max_tokens: 512
