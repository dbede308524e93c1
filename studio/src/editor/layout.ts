/** Where the nodes stand. Positions are never in the file. */
import dagre from "@dagrejs/dagre";
import type { Graph, GraphNode } from "./graph";

export type Point = { x: number; y: number };
export type Positions = Record<string, Point>;

// canvas.css draws a node to these measures.
export const WIDTH = 184;
const HEAD = 66;
const ROW = 22;
const GAP = 60;
const WIDEST_UNFOLDED = 5;

export const heightOf = (node: GraphNode) => HEAD + ROW * Object.keys(node.exits).length + 6;
export const portY = (index: number) => HEAD + ROW * (index + 0.5);

export function arrange(graph: Graph): Positions {
  const chart = new dagre.graphlib.Graph();
  chart.setGraph({ rankdir: "LR", ranksep: GAP, nodesep: 44, align: "UL" });
  const height = Math.max(...graph.nodes.map(heightOf));
  const byName = new Map(graph.nodes.map((node) => [node.name, node]));
  const seen = new Set<string>();
  // Walking from the start and leaving out what loops back keeps the order in which a run goes.
  const walk = (name: string, trail: string[]) => {
    const node = byName.get(name);
    if (!node || seen.has(name)) return;
    seen.add(name);
    chart.setNode(name, { width: WIDTH, height });
    for (const target of Object.values(node.exits)) {
      if (!target || target === name || trail.includes(target) || !byName.has(target)) continue;
      walk(target, [...trail, name]);
      chart.setEdge(name, target, {});
    }
  };
  for (const name of [graph.start ?? "", ...byName.keys()]) walk(name, []);
  if (!seen.size) return {};
  dagre.layout(chart, { disableOptimalOrderHeuristic: true });

  const placed = graph.nodes.map(({ name }) => ({ name, ...(chart.node(name) as Point) }));
  const columns = [...new Set(placed.map(({ x }) => x))].sort((a, b) => a - b);
  // A long chain is folded like lines of text, so that it stays readable when fitted to the canvas.
  const across =
    columns.length > WIDEST_UNFOLDED ? Math.ceil(Math.sqrt(columns.length * 1.3)) : columns.length;
  const positions: Positions = {};
  for (let first = 0, top = 0; first < columns.length; first += across) {
    const line = columns.slice(first, first + across);
    const members = placed.filter(({ x }) => line.includes(x));
    const ys = members.map(({ y }) => y);
    for (const { name, x, y } of members)
      positions[name] = { x: line.indexOf(x) * (WIDTH + GAP), y: top + y - Math.min(...ys) };
    top += Math.max(...ys) - Math.min(...ys) + height + GAP;
  }
  return positions;
}

/** Nodes stay where the user put them; one without a place gets a free spot after what leads to it. */
export function place(graph: Graph, pins: Positions | null): Positions {
  if (!pins) return arrange(graph);
  const positions: Positions = {};
  for (const { name } of graph.nodes) if (pins[name]) positions[name] = pins[name];
  const height = Math.max(...graph.nodes.map(heightOf)) + 24;
  for (const { name } of graph.nodes.filter((node) => !pins[node.name])) {
    const taken = Object.values(positions);
    const source = graph.nodes.find((node) => Object.values(node.exits).includes(name));
    const after = positions[source?.name ?? ""];
    const spot = after ? { x: after.x + WIDTH + GAP, y: after.y } : { ...(taken[0] ?? { x: 0, y: 0 }) };
    while (taken.some(({ x, y }) => Math.abs(x - spot.x) < WIDTH + 20 && Math.abs(y - spot.y) < height))
      spot.y += 20;
    positions[name] = spot;
  }
  return positions;
}
