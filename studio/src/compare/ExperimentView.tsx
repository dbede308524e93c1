import { Download } from "lucide-react";
import { MlflowLink } from "../history/MlflowLink";
import { CostLine } from "../run/CostLine";
import { duration, money } from "../run/format";
import { StatusBadge } from "../run/StatusBadge";
import { StopButton } from "../run/StopButton";
import { useAction } from "../run/useAction";
import { isLive } from "../run/useRun";
import { api } from "../shared/api";
import { useTheme } from "../shared/theme";
import type { ExperimentRun } from "../shared/types";
import { Figures } from "./Figures";
import "./experiment.css";

function Progress({ run: { progress, cost } }: { run: ExperimentRun }) {
  const { accuracy = null, seconds_left = null } = progress ?? {};
  return (
    <div className="compare-card">
      <h2>{progress?.phase ?? "Getting ready…"}</h2>
      <progress aria-label="Progress" value={progress?.done} max={progress?.total || 1} />
      <Figures
        figures={{
          Done: progress ? `${progress.done} of ${progress.total}` : "–",
          "Time left": seconds_left === null ? "–" : duration(seconds_left),
          "Accuracy so far": accuracy === null ? "–" : `${(accuracy * 100).toFixed(1)}%`,
          Spent: cost.money === null ? `${cost.spent_calls.toLocaleString("en")} calls` : money(cost.money),
        }}
      />
      <p className="compare-hint">
        You can leave this page: the comparison goes on, and is listed under Runs.
      </p>
    </div>
  );
}

export function ExperimentView({ run }: { run: ExperimentRun }) {
  const theme = useTheme((state) => state.theme);
  const { act, busy, error } = useAction();
  const live = isLive(run);
  return (
    <div className="experiment">
      <div className="experiment-head">
        <h2>{run.question}</h2>
        <StatusBadge status={run.status} />
        <CostLine cost={run.cost} />
        {live && <StopButton disabled={busy} onClick={() => act(() => api.stop(run.id))} />}
        {run.has_report && (
          <>
            <a className="button" href={api.reportUrl(run.id, theme)} download={`report-${run.id}.html`}>
              <Download size={14} /> Report
            </a>
            <a className="button" href={api.csvUrl(run.id)} download={`answers-${run.id}.csv`}>
              <Download size={14} /> Answers (CSV)
            </a>
          </>
        )}
        <MlflowLink run={run} />
      </div>
      {(error ?? run.error) && (
        <p className="notice bad" role="alert">
          {error ?? run.error}
        </p>
      )}
      {live && <Progress run={run} />}
      {!live && run.status !== "done" && (
        <p className="notice">
          Start the same comparison again to go on: finished calls come from the store.
        </p>
      )}
      {!live && run.has_report && <iframe title="Report" sandbox="" src={api.reportUrl(run.id, theme)} />}
    </div>
  );
}
