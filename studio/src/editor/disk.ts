/** Opens and saves graph files, and keeps the open draft in step with the disk. */
import { ApiError, api } from "../shared/api";
import { refreshLibrary, useLibrary } from "../shared/library";
import type { WorkspaceFile } from "../shared/types";
import { commit, isDirty, openSheet, patchSheet, report, show, useDrafts } from "./drafts";
import { BLANK, freeName } from "./graph";

const { getState: get, setState: set } = useDrafts;
const baseOf = ({ text, etag }: WorkspaceFile) => ({ text, etag });
const savedNames = () => useLibrary.getState().library?.graphs.map((graph) => graph.name) ?? [];

export const isConflict = (error: unknown) => error instanceof ApiError && error.status === 409;

export async function openGraph(name: string) {
  if (get().sheets[name]) return show(name);
  try {
    const file = await api.read("graphs", name);
    show(name, { text: file.text, base: baseOf(file), pins: null });
  } catch (error) {
    report(error);
  }
}

export function newGraph() {
  const drawn = Object.entries(get().sheets).filter(([, sheet]) => sheet.text !== BLANK);
  const name = freeName("untitled", [...savedNames(), ...drawn.map(([taken]) => taken)]);
  show(name, { text: BLANK, base: null, pins: null });
}

export function takeTheirs(file: WorkspaceFile) {
  commit({ text: file.text });
  patchSheet({ base: baseOf(file) });
  set({ conflict: null });
}

export async function followDisk() {
  const [{ open }, base] = [get(), openSheet()?.base];
  if (!open || !base) return;
  // A save or a switch during the read makes its result stale.
  const stale = () => get().open !== open || openSheet()?.base !== base;
  try {
    const file = await api.read("graphs", open);
    const sheet = openSheet();
    if (!sheet || stale()) return;
    if (file.text === base.text || file.text === sheet.text) {
      if (file.etag !== base.etag) patchSheet({ base: baseOf(file) });
      set({ conflict: null });
    } else if (isDirty(sheet)) set({ conflict: file });
    else takeTheirs(file);
  } catch (error) {
    if (stale() || !(error instanceof ApiError)) return;
    if (error.status !== 404) return report(error);
    patchSheet({ base: null });
    set({ conflict: null, error: `graphs/${open}.yaml is no longer on disk. Save to write it again.` });
  }
}

let saving = false;

/** `etag` is that of the file to replace. Resolves to whether a conflict stopped it. */
export async function save(etag = openSheet()?.base?.etag ?? null): Promise<boolean> {
  const [{ open }, sheet] = [get(), openSheet()];
  if (!open || !sheet || saving) return false;
  saving = true;
  try {
    const base = baseOf(await api.save("graphs", open, sheet.text, etag));
    set(({ sheets }) => ({ sheets: { ...sheets, [open]: { ...(sheets[open] ?? sheet), base } } }));
    set({ conflict: null, error: null });
    refreshLibrary();
  } catch (error) {
    if (isConflict(error)) await followDisk();
    if (isConflict(error) && get().conflict) return true;
    report(error);
  } finally {
    saving = false;
  }
  return false;
}

/** Throws what the server refuses. */
export async function saveAs(name: string) {
  const [{ open, sheets }, sheet] = [get(), openSheet()];
  if (!open || !sheet) return;
  const other = sheets[name];
  if (savedNames().includes(name) || (name !== open && other && isDirty(other)))
    throw new Error(`There is already a graph named ${name}. Choose another name.`);
  const base = baseOf(await api.save("graphs", name, sheet.text, null));
  const { [open]: moved = sheet, ...rest } = get().sheets;
  set({ open: name, sheets: { ...rest, [name]: { ...moved, base } }, conflict: null, error: null });
  refreshLibrary();
}
