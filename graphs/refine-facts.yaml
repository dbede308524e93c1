version: 1
description: Drafts, checks each claim by search, revises with sources, polishes, then filters out secrets and personal data.
kind: text
params: {search: search, claims: 5, agent: solver, prompt: solve}
start: draft
nodes:
  draft: {kind: generate, agent: $agent, prompt: $prompt, next: claims}
  claims:
    kind: generate
    writes: notes
    agent: critic
    reads: positions
    prompt: facts/claims
    vars: {claims: $claims}
    next: search
  search: {kind: tool, tool: $search, each: claims, max_items: $claims, next: review}
  review: {kind: critique, agent: critic, reads: search, prompt: critique/facts, next: rewrite}
  rewrite: {kind: revise, agent: editor, reads: search, prompt: facts/revise, next: polish}
  polish: {kind: generate, agent: editor, reads: positions, prompt: facts/polish, next: filter}
  filter: {kind: tool, tool: filter, redact: true}
