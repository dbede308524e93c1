import { SearchX, Square } from "lucide-react";
import { ExperimentView } from "../compare/ExperimentView";
import { oneLine } from "../run/format";
import { RunView } from "../run/RunView";
import { useAction } from "../run/useAction";
import { isLive, useRun } from "../run/useRun";
import { api } from "../shared/api";
import { EmptyState } from "./EmptyState";
import { MlflowLink } from "./MlflowLink";

export function OpenedRun({ id }: { id: string }) {
  const { run, error } = useRun(id);
  const stopping = useAction();
  if (error)
    return (
      <EmptyState Icon={SearchX} title="This run cannot be opened">
        <p>{error}</p>
      </EmptyState>
    );
  if (!run) return <p className="history-empty">Loading…</p>;
  if (run.type === "experiment") return <ExperimentView key={id} run={run} />;
  return (
    <div className="experiment">
      <div className="experiment-head">
        <h2 className="history-question" title={oneLine(run.question, 1000)}>
          {oneLine(run.question, 300)}
        </h2>
        {run.model && <span className="badge">{run.model}</span>}
        {isLive(run) && (
          <button
            type="button"
            className="button"
            disabled={stopping.busy}
            onClick={() => stopping.act(() => api.stop(id))}
          >
            <Square size={12} fill="currentColor" /> Stop
          </button>
        )}
        <MlflowLink run={run} />
      </div>
      {stopping.error && <p className="notice bad">{stopping.error}</p>}
      <RunView key={id} run={run} />
    </div>
  );
}
