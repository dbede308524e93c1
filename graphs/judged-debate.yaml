version: 1
description: Two sides argue in turn. After each round a judge may end the debate, and at the limit it must decide.
params:
  debaters: 2
  rounds: 3
  intensity: 2   # 0 must agree, 1 mild, 2 moderate, 3 must disagree on all
  debater_model: null
  affirmative_model: null  # for that side alone
  judge_model: null
  blind: false
  both_orders: false
  rubric: []     # such as logic, evidence, consistency
start: open
nodes:
  open:
    kind: generate
    personas: [affirmative, negative]
    count: $debaters
    model: $debater_model
    models: {affirmative: $affirmative_model}
    order: sequential
    prompt: judged/open-$intensity
    vars: {debaters: $debaters, rounds: $rounds}
    next: weigh
  weigh:
    kind: judge
    mode: discriminate
    model: $judge_model
    blind: $blind
    both_orders: $both_orders
    rubric: $rubric
    next: {undecided: more}
  more: {kind: repeat, times: $rounds, already: 1, next: {again: argue, done: rule}}
  argue: {kind: exchange, order: sequential, prompt: judged/rebut, next: weigh}
  rule:
    kind: judge
    mode: extract
    model: $judge_model
    blind: $blind
    both_orders: $both_orders
    rubric: $rubric
