version: 1
description: Like agents against agents with different personas.
data: [{source: gsm8k, limit: 300}, mmlu-professional-medicine]
graphs:
  - debate:agents=3,rounds=0
  - debate:agents=3
  - debate:agents=3,rounds=0,personas=analyst,skeptic,practitioner
  - debate:agents=3,personas=analyst,skeptic,practitioner
temperature: 1.0
