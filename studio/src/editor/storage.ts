/** Keeps the drafts in the browser, so that a reload loses nothing. */
import { type Sheet, show, useDrafts } from "./drafts";

const keyOf = (workspace: string) => `moot-drafts:${workspace}`;

function stored(workspace: string): { open: string | null; sheets: Record<string, Sheet> } {
  try {
    return { open: null, sheets: {}, ...JSON.parse(localStorage.getItem(keyOf(workspace)) ?? "{}") };
  } catch {
    return { open: null, sheets: {} };
  }
}

export function restoreDrafts(workspace: string) {
  if (useDrafts.getState().workspace === workspace) return;
  const { open, sheets } = stored(workspace);
  useDrafts.setState({ workspace, sheets, open: null });
  show(open);
}

useDrafts.subscribe(({ workspace, open, sheets }, before) => {
  if (!workspace || workspace !== before.workspace) return;
  if (open === before.open && sheets === before.sheets) return;
  // Only what changed here is written, so that another tab's drafts of other graphs stay.
  const all: Record<string, Sheet | undefined> = stored(workspace).sheets;
  for (const name of Object.keys({ ...sheets, ...before.sheets }))
    if (sheets[name] !== before.sheets[name]) all[name] = sheets[name];
  try {
    localStorage.setItem(keyOf(workspace), JSON.stringify({ open, sheets: all }));
  } catch {
    useDrafts.setState({ error: "The browser cannot store this draft, so a reload would lose it. Save it." });
  }
});
