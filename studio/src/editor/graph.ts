/** A graph file as the canvas sees it. */
import type { NodeKind } from "../shared/types";
import { asMapping, isMapping, type Mapping, readYaml } from "./yamlEdit";

export interface GraphNode {
  name: string;
  kind: string;
  /** As written, with `kind` and `next`. */
  settings: Mapping;
  /** Where each exit leads; null ends the graph. */
  exits: Record<string, string | null>;
}

export interface Graph {
  file: Mapping;
  params: Mapping;
  start: string | null;
  nodes: GraphNode[];
}

export const BLANK = "version: 1\nnodes: {}\n";

const USE = /\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}/g;

/** The parameter that a value consists of, if it is just one. */
export function paramOf(value: unknown): string | undefined {
  const [use] = typeof value === "string" ? value.matchAll(USE) : [];
  return use && use[0] === value ? (use[1] ?? use[2]) : undefined;
}

export function withParams(value: unknown, params: Mapping): unknown {
  const whole = paramOf(value);
  if (whole) return whole in params ? params[whole] : value;
  if (typeof value !== "string") return value;
  return value.replace(USE, (use, bare, braced) => (use === "$$" ? "$" : `${params[bare ?? braced] ?? use}`));
}

/** Throws if the text is not a YAML mapping. */
export function readGraph(text: string, kinds: NodeKind[]): Graph {
  const file = readYaml(text) ?? {};
  if (!isMapping(file)) throw new Error("A graph file is a mapping, with `nodes`.");
  const params = asMapping(file.params);
  const nodes = Object.entries(asMapping(file.nodes)).map(([name, body]) => {
    const settings = asMapping(body);
    const kind = String(withParams(settings.kind, params) ?? "");
    const next = withParams(settings.next, params);
    const names = kinds.find((known) => known.name === kind)?.exits;
    const exits = (names ?? (isMapping(next) ? Object.keys(next) : ["done"])).map((exit) => {
      const target = isMapping(next) ? withParams(next[exit], params) : next;
      return [exit, target == null || target === "end" ? null : String(target)];
    });
    return { name, kind, settings, exits: Object.fromEntries(exits) };
  });
  return { file, params, nodes, start: file.start == null ? (nodes[0]?.name ?? null) : String(file.start) };
}

export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let n = 2; taken.includes(name); n++) name = `${wanted.replace(/-\d+$/, "")}-${n}`;
  return name;
}

export function nameFault(name: string, graph: Graph): string | null {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u.test(name)) return "Use up to 64 letters, digits, - and _.";
  if (name === "end" || name === "positions") return `The name ${name} is reserved.`;
  return graph.nodes.some((node) => node.name === name) ? "Another node has this name." : null;
}
