version: 1
description: Agents that review one another against one agent with a critic and real tests.
data: [humaneval, mbpp]
graphs: [single, peer-review, refine, refine-code, "debate:agents=3"]
max_samples: 20
