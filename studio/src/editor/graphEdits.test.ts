import { expect, test } from "vitest";
import type { NodeKind, Schema } from "../shared/types";
import { BLANK, readGraph } from "./graph";
import { pasteNodes, removeNodes, renameNode, wire } from "./graphEdits";

const node: Schema = { type: "string", format: "node" };
const reads: Schema = { type: "array", items: node };
const schema: Schema = {
  properties: {
    reads,
    each: { anyOf: [node, { type: "null" }] },
    seats: { type: "array", items: { $ref: "#/$defs/Seat" } },
  },
  $defs: { Seat: { properties: { reads: { anyOf: [reads, { type: "null" }] } } } },
};
const kind = (name: string, exits: string[]): NodeKind => ({
  name,
  exits,
  schema,
  description: "",
  speaks: true,
  variables: [],
});
const KINDS = [kind("say", ["done"]), kind("fork", ["left", "right"])];

const TEXT = `params: {k: 2}
start: a
nodes:
  a: {kind: say, count: $k, next: b}  # first
  b: {kind: fork, reads: [a, positions], each: a, prompt: a, next: {left: a, right: c}}
  c:
    kind: fork
    seats:
      - {name: a, reads: a.one}
    next: b
`;

test("a rename follows every reference, and nothing that only looks like one", () => {
  expect(renameNode(TEXT, KINDS, "a", "z")).toBe(`params: {k: 2}
start: z
nodes:
  z: {kind: say, count: $k, next: b}  # first
  b: {kind: fork, reads: [z, positions], each: z, prompt: a, next: {left: z, right: c}}
  c:
    kind: fork
    seats:
      - {name: a, reads: z.one}
    next: b
`);
});

test("a removed node leaves no reference behind", () => {
  expect(removeNodes(TEXT, KINDS, ["a"])).toBe(`params: {k: 2}
nodes:
  b: {kind: fork, reads: [positions], prompt: a, next: {right: c}}
  c:
    kind: fork
    seats:
      - {name: a}
    next: b
`);
});

test("wiring one exit leaves the others where they led", () => {
  expect(wire(TEXT, KINDS, "c", "left", "a")).toBe(TEXT.replace("next: b\n", "next: {left: a, right: b}\n"));
  expect(wire(TEXT, KINDS, "a", "done", null)).toBe(TEXT.replace(", next: b}", "}"));
});

test("copies are wired to each other, and bring their parameters", () => {
  const { nodes, params } = readGraph(TEXT, KINDS);
  const copies = readGraph(pasteNodes(TEXT, KINDS, nodes.slice(0, 2), params).text, KINDS).nodes.slice(3);
  expect(copies.map(({ name, exits }) => [name, exits])).toEqual([
    ["a-2", { done: "b-2" }],
    ["b-2", { left: "a-2", right: null }],
  ]);
  expect(pasteNodes(BLANK, KINDS, nodes.slice(0, 1), params).text).toBe(
    "version: 1\nparams: {k: 2}\nnodes:\n  a: {kind: say, count: $k}\n",
  );
});
