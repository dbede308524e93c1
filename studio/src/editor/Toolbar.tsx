import { ChevronLeft, CircleAlert, Gauge, Redo2, Share, Undo2 } from "lucide-react";
import type { Origin } from "../shared/types";
import { isDirty, openSheet, redo, select, show, undo, useDrafts } from "./drafts";
import { IconButton } from "./IconButton";
import { callsText } from "./looks";

type Props = { origin?: Origin; onSave: () => void; onSaveAs: () => void; onExport: () => void };

export function Toolbar({ origin, onSave, onSaveAs, onExport }: Props) {
  const state = useDrafts();
  const { open, past, future, checked, graph } = state;
  const sheet = openSheet(state);
  const dirty = !!sheet && isDirty(sheet);
  const problems = graph.nodes.length ? (checked?.problems.length ?? 0) : 0;
  return (
    <div className="ed-toolbar">
      <button type="button" className="button ghost" onClick={() => show(null)}>
        <ChevronLeft size={15} /> All graphs
      </button>
      <h2>{open}</h2>
      <span className={`badge ${dirty ? "warn" : ""}`} data-testid="file-state">
        {dirty ? "Unsaved" : origin === "built-in" ? "Built-in" : "Saved"}
      </span>
      <div className="ed-status" role="status">
        {problems > 0 && (
          <button type="button" className="badge bad" onClick={() => select([])}>
            <CircleAlert size={13} aria-hidden /> {problems} {problems === 1 ? "problem" : "problems"}
          </button>
        )}
        {checked?.needs_gold && <span className="badge warn">Needs the right answer</span>}
        <span
          className={`badge ${checked?.calls ? "accent" : ""}`}
          data-testid="calls"
          title="The least and most model calls for one question"
        >
          <Gauge size={13} aria-hidden /> {checked?.calls ? callsText(checked.calls) : "? calls"} per question
        </span>
      </div>
      <IconButton icon={Undo2} label="Undo" disabled={!past.length} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!future.length} onClick={redo} />
      <button type="button" className="button ghost" onClick={onExport}>
        <Share size={15} /> Export
      </button>
      <button type="button" className="button" onClick={onSaveAs}>
        Save as
      </button>
      <button type="button" className={`button ${dirty ? "primary" : ""}`} title="Ctrl+S" onClick={onSave}>
        Save
      </button>
    </div>
  );
}
