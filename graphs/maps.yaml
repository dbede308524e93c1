version: 1
description: Translation. Draws out keywords, topic and a similar example, translates with each and with none, and picks the best.
kind: text
params: {rater_model: null}
start: study
nodes:
  study:
    kind: generate
    agent: translator
    writes: notes
    max_tokens: 128
    seats:
      - {name: keywords, prompt: maps/keywords}
      - {name: topic, prompt: maps/topic}
      - {name: example, prompt: maps/example}
    next: translate
  translate:
    kind: generate
    agent: translator
    prompt: maps/translate
    seats:
      - {name: with-keywords, reads: study.keywords}
      - {name: with-topic, reads: study.topic}
      - {name: with-example, reads: study.example}
      - {name: plain}
    next: pick
  pick: {kind: select, agent: rater, model: $rater_model}
