version: 1
description: Small models debate to diverge, the best of it is merged, and a strong model critiques and revises to converge.
params:
  agents: 3
  rounds: 1
  revisions: 2
  small: null   # the debaters' model
  strong: null  # the model that merges, critiques and revises
start: diverge
nodes:
  diverge: {kind: graph, graph: debate, params: {agents: $agents, rounds: $rounds}, model: $small, next: merge}
  merge: {kind: fuse, model: $strong, next: converge}
  converge: {kind: graph, graph: refine, params: {rounds: $revisions, critic: expert}, model: $strong}
