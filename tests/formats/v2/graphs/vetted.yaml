version: 1
description: A person rejects a draft, and edits its revision.
nodes:
  draft: {kind: generate, agent: clerk, prompt: first, next: review}
  review: {kind: human, next: {rejected: mend}}
  mend: {kind: revise, next: sign}
  sign: {kind: human, message: "Sign it?"}
