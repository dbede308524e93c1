/** What the user can do to the nodes of the open graph, by mouse, button or key. */
import { commit, edit, kinds, openSheet, select, useDrafts } from "./drafts";
import { freeName, type GraphNode } from "./graph";
import { addNode, pasteNodes, removeNodes, renameNode, wire } from "./graphEdits";
import { type Point, place } from "./layout";
import { type Mapping, type Path, setIn } from "./yamlEdit";

/** What the palette offers. */
export interface Piece {
  name: string;
  settings: Mapping;
}

const get = useDrafts.getState;

export const setValue = (path: Path, value: unknown) => edit((text) => setIn(text, path, value));
export const connect = (from: string, exit: string, to: string | null) =>
  edit((text) => wire(text, kinds(), from, exit, to));
export const tidy = () => commit({ pins: null });

/** Dropped at a point, it stands alone. Otherwise it follows the selected node, if that has a free exit. */
export function add(piece: Piece, at?: Point) {
  const { graph, selected, broken } = get();
  if (broken) return;
  const name = freeName(piece.name, ["end", "positions", ...graph.nodes.map((node) => node.name)]);
  const source = at || selected.length !== 1 ? undefined : graph.nodes.find((n) => n.name === selected[0]);
  const exit = Object.entries(source?.exits ?? {}).find(([, target]) => !target)?.[0];
  edit(
    (text) => {
      const added = addNode(text, name, piece.settings);
      return source && exit ? wire(added, kinds(), source.name, exit, name) : added;
    },
    at && { ...place(graph, openSheet()?.pins ?? null), [name]: at },
  );
  select([name]);
}

export function rename(old: string, name: string) {
  const pins = openSheet()?.pins;
  const wasSelected = get().selected.includes(old);
  edit((text) => renameNode(text, kinds(), old, name), pins?.[old] && { ...pins, [name]: pins[old] });
  if (wasSelected) select([name]);
}

export const removeSelected = () => edit((text) => removeNodes(text, kinds(), get().selected));

type Copied = { nodes: GraphNode[]; params: Mapping };
let clipboard: Copied = { nodes: [], params: {} };

function selection(): Copied {
  const { graph, selected } = get();
  return { nodes: graph.nodes.filter((node) => selected.includes(node.name)), params: graph.params };
}

export function copy() {
  if (get().selected.length) clipboard = selection();
}

export function paste({ nodes, params } = clipboard) {
  const sheet = openSheet();
  if (!sheet || !nodes.length || get().broken) return;
  const { text, names } = pasteNodes(sheet.text, kinds(), nodes, params);
  commit({ text });
  select(names);
}

export const duplicate = () => paste(selection());
