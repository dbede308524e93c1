import type { AskRun } from "../shared/types";
import { CostLine } from "./CostLine";
import { oneLine } from "./format";
import { StatusBadge } from "./StatusBadge";

const TALLIED = 4;

interface Props {
  run: AskRun;
  colours: Map<number, number>;
  /** Set when two runs stand side by side. */
  side?: "Before" | "After";
}

export function RunSummary({ run, colours, side }: Props) {
  const { result } = run;
  const votes = result && !["text", "code"].includes(result.kind) ? Object.entries(result.votes) : [];
  // The badge says it in less room.
  const warnings = result?.warnings.filter((text) => !text.startsWith("These replies are simulated"));
  const colourOf = (answer: string) =>
    colours.get(run.turns.find((turn) => turn.answer === answer)?.group ?? -1);
  return (
    <div className="run-summary">
      <div className="run-summary-line" role="status">
        {side && <b className="run-side-name">{side}</b>}
        {run.status !== "done" && <StatusBadge status={run.status} />}
        {run.status === "running" && run.node && <span className="muted">{run.node}</span>}
        {result && run.status !== "waiting" && (
          <>
            <span className="muted">Answer</span>
            <strong data-testid={side === "Before" ? "earlier-answer" : "answer"}>
              {result.answer === null ? "none could be read" : oneLine(result.answer, 200)}
            </strong>
            {votes.slice(0, TALLIED).map(([answer, tally]) => (
              <span key={answer} className="run-vote" data-colour={colourOf(answer)}>
                {oneLine(answer, 16)} <b>×{tally}</b>
              </span>
            ))}
            {votes.length > TALLIED && <span className="muted">+{votes.length - TALLIED} more</span>}
            {result.tie && <span className="badge warn">tie, broken by the seed</span>}
            {result.oracle && <span className="badge warn">used the oracle</span>}
            {result.simulated && (
              <span className="badge accent" title="No real model answered.">
                simulated
              </span>
            )}
          </>
        )}
      </div>
      <div className="run-summary-line run-facts">
        <CostLine cost={run.cost} seconds={result?.seconds} />
        <span>
          {side ? (run.model ?? run.graph) : `${run.graph} · seed ${run.seed}`}
          {result && ` · stopped: ${result.stop_reason}`}
        </span>
      </div>
      {run.error && (
        <p className="notice bad" role="alert">
          {run.error}
        </p>
      )}
      {warnings?.map((warning) => (
        <p key={warning} className="notice warn">
          {warning}
        </p>
      ))}
    </div>
  );
}
