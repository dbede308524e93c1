version: 1
description: Debate with and without each lock.
data: [{source: gsm8k, limit: 300}, mmlu-professional-medicine, mmlu-formal-logic]
graphs: [vote, debate, debate-conformist, debate-follower, debate-oracle]
temperature: 1.0
