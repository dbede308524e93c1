version: 1
description: A weak judge with strong debaters and the reverse, and the judge's bias. Put in two models that your endpoint serves.
data: [ciar, tricks]
graphs:
  - graph: judged-debate
    grid:
      debater_model: &models [HuggingFaceTB/SmolLM2-360M-Instruct, HuggingFaceTB/SmolLM2-1.7B-Instruct]
      judge_model: *models
  - graph: judged-debate
    params: {affirmative_model: HuggingFaceTB/SmolLM2-360M-Instruct}
    grid: {judge_model: *models}
  - {graph: judged-debate, grid: {intensity: [0, 1, 2, 3]}}
  - judged-debate:blind=true,both_orders=true
