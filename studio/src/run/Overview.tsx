import { Clock, Database, Lock, Shuffle } from "lucide-react";
import type { AskRun } from "../shared/types";
import { count } from "./format";
import { ModelText } from "./ModelText";
import { Pane } from "./Pane";
import { PlainText } from "./PlainText";

/** Stands beside the grid while no turn is open. */
export function Overview({ run: { result, task } }: { run: AskRun }) {
  const label = result?.text ? "The winning reply" : "Asked";
  const changes = result?.changes.length ?? 0;
  const head = (
    <>
      <h2>{label}</h2>
      {changes > 0 && <span className="badge">{count(changes, "change")} of mind</span>}
    </>
  );
  return (
    <Pane label={label} head={head}>
      {result?.text ? <ModelText text={result.text} /> : <PlainText text={task.question} />}
      <p className="run-legend run-facts">
        <span>Click a turn to read it and what its author was shown.</span>
        <span>
          <Shuffle size={12} /> changed
        </span>
        <span>
          <Lock size={12} /> locked
        </span>
        <span>
          <Clock size={12} /> late
        </span>
        <span>
          <Database size={12} /> from the store
        </span>
      </p>
    </Pane>
  );
}
