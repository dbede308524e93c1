version: 1
description: A draft is looked up, and then cleaned.
kind: text
nodes:
  draft: {kind: generate, agent: clerk, prompt: first, next: look}
  look: {kind: tool, tool: ledger, next: clean}
  clean: {kind: tool, tool: screen, redact: true}
