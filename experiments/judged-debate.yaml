version: 1
description: Judged debate against its baselines on trick questions (Liang et al.).
data: [ciar, tricks]
graphs: [cot, self-consistency, self-reflect, judged-debate]
