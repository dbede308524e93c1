version: 1
description: Judged debate against its baselines on ambiguous sentences, split by the kind of ambiguity (Liang et al.).
data: [common-mt, ambiguous-sentences]
graphs: [cot, rerank, maps, self-reflect, judged-debate]
split_by: [ambiguity]
