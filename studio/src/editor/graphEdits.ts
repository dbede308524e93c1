/** Changes to a graph's structure, each from text to text. */
import type { NodeKind } from "../shared/types";
import { freeName, type GraphNode, readGraph } from "./graph";
import { mapNodeNames } from "./schema";
import { addLine, asMapping, isMapping, type Mapping, renameKey, same, setIn } from "./yamlEdit";

export const addNode = (text: string, name: string, settings: Mapping) =>
  addLine(text, "nodes", name, settings);

/** A null target ends the graph there. */
export function wire(text: string, kinds: NodeKind[], from: string, exit: string, target: string | null) {
  const node = readGraph(text, kinds).nodes.find(({ name }) => name === from);
  if (!node || node.exits[exit] === target) return text;
  const written = node.settings.next;
  const all = isMapping(written) ? written : node.exits;
  const wired = Object.entries({ ...all, [exit]: target }).filter(([, to]) => to !== null);
  const single = Object.keys(node.exits).length === 1 && !isMapping(written);
  const next = !wired.length ? undefined : single ? target : Object.fromEntries(wired);
  return setIn(text, ["nodes", from, "next"], next);
}

type Change = (name: string) => string | null;

function redirected(node: GraphNode, kinds: NodeKind[], change: Change, lead = change): Mapping {
  const schema = kinds.find((kind) => kind.name === node.kind)?.schema ?? {};
  const { next, ...settings } = asMapping(mapNodeNames(node.settings, schema, schema, change));
  const follow = (target: unknown) => (target == null ? target : (lead(String(target)) ?? undefined));
  if (!isMapping(next)) return { ...settings, next: follow(next) };
  const kept = Object.entries(next)
    .map(([exit, target]) => [exit, follow(target)])
    .filter(([, target]) => target !== undefined);
  return { ...settings, next: kept.length ? Object.fromEntries(kept) : undefined };
}

function redirect(text: string, kinds: NodeKind[], change: Change): string {
  const graph = readGraph(text, kinds);
  const edited = graph.nodes.reduce((now, node) => {
    const settings = redirected(node, kinds, change);
    return same(settings, node.settings) ? now : setIn(now, ["nodes", node.name], settings);
  }, text);
  if (graph.file.start == null) return edited;
  return setIn(edited, ["start"], change(String(graph.file.start)) ?? undefined);
}

export const renameNode = (text: string, kinds: NodeKind[], old: string, name: string) =>
  redirect(renameKey(text, ["nodes", old], name), kinds, (other) => (other === old ? name : other));

export function removeNodes(text: string, kinds: NodeKind[], names: string[]): string {
  const without = names.reduce((now, name) => setIn(now, ["nodes", name], undefined), text);
  return redirect(without, kinds, (name) => (names.includes(name) ? null : name));
}

/** Copies keep the wires among themselves, and bring the parameters that they use. */
export function pasteNodes(text: string, kinds: NodeKind[], nodes: GraphNode[], params: Mapping) {
  const graph = readGraph(text, kinds);
  const taken = graph.nodes.map((node) => node.name);
  const names = new Map<string, string>();
  for (const { name } of nodes) names.set(name, freeName(name, [...taken, ...names.values()]));
  const copy = (name: string) => names.get(name) ?? null;
  let edited = text;
  for (const node of nodes) {
    const settings = redirected(node, kinds, (name) => copy(name) ?? name, copy);
    edited = addNode(edited, copy(node.name) ?? node.name, settings);
  }
  for (const [, param = ""] of JSON.stringify(nodes).matchAll(/\$\{?(\w+)/g))
    if (param in params && !(param in graph.params)) edited = setIn(edited, ["params", param], params[param]);
  return { text: edited, names: [...names.values()] };
}
