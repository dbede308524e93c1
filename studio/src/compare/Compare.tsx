import { Calculator, Play, Scale } from "lucide-react";
import { useState } from "react";
import { EmptyState } from "../history/EmptyState";
import { OpenedRun } from "../history/OpenedRun";
import { ModelPicker, useModel } from "../run/ModelPicker";
import { useStored } from "../run/stored";
import { useAction } from "../run/useAction";
import { api } from "../shared/api";
import { useRoute } from "../shared/route";
import type { Estimate } from "../shared/types";
import { EstimateTable } from "./EstimateTable";
import { GraphPicker } from "./GraphPicker";
import { BLANK_PLAN, comparisonOf, sourceOf } from "./plan";
import { QuestionPicker } from "./QuestionPicker";
import "./compare.css";

export function Compare() {
  const [, id] = useRoute();
  const [plan, setPlan] = useStored("compare", BLANK_PLAN);
  const [estimated, setEstimated] = useState<{ of: string; estimate: Estimate } | null>(null);
  const { act, busy, error } = useAction();
  const comparison = comparisonOf(plan, useModel(plan.model));
  const missing = typeof comparison === "string";
  const { experiment } = sourceOf(plan);

  async function estimate() {
    if (missing) return;
    setEstimated({ of: JSON.stringify(comparison), estimate: await api.estimate(comparison) });
    window.location.hash = "#/compare";
  }
  async function start() {
    if (missing) return;
    const started = await api.compare(comparison);
    setPlan({ last: started.id });
    window.location.hash = `#/compare/${started.id}`;
  }

  return (
    <div className="compare">
      <section className="compare-form" aria-label="Comparison">
        <div className="compare-steps">
          <h2>Questions</h2>
          <QuestionPicker source={plan.source} onChange={(source) => setPlan({ source })} />
          <h2>Graphs</h2>
          {experiment && <p className="compare-hint">Add none to run the experiment's own graphs.</p>}
          <GraphPicker graphs={plan.graphs} onChange={(graphs) => setPlan({ graphs })} />
          <h2>Settings</h2>
          <ModelPicker
            value={plan.model}
            unset={experiment && "As in the experiment"}
            onChange={(model) => setPlan({ model })}
          />
          <div className="compare-fields">
            <label>
              Limit
              <input
                className="input"
                inputMode="numeric"
                placeholder={experiment ? "As in the experiment" : "All questions"}
                value={plan.limit}
                onChange={(event) => setPlan({ limit: event.target.value })}
              />
            </label>
            <label>
              Largest vote
              <input
                className="input"
                inputMode="numeric"
                placeholder="Default"
                disabled={!plan.baseline}
                value={plan.maxSamples}
                onChange={(event) => setPlan({ maxSamples: event.target.value })}
              />
            </label>
          </div>
          <label className="compare-check">
            <input
              type="checkbox"
              checked={plan.baseline}
              onChange={(event) => setPlan({ baseline: event.target.checked })}
            />
            Baseline: a plain vote of the same cost
          </label>
        </div>
        <div className="compare-actions">
          {error && (
            <p className="notice bad" role="alert">
              {error}
            </p>
          )}
          {(missing || busy) && <p className="compare-hint">{missing ? comparison : "Working…"}</p>}
          <button type="button" className="button" disabled={missing || busy} onClick={() => act(estimate)}>
            <Calculator size={14} /> Estimate
          </button>
          <button
            type="button"
            className="button primary"
            disabled={missing || busy}
            onClick={() => act(start)}
          >
            <Play size={13} fill="currentColor" /> Start
          </button>
        </div>
      </section>
      <div className="compare-result">
        {id ? (
          <OpenedRun id={id} />
        ) : estimated?.of === JSON.stringify(comparison) ? (
          <EstimateTable estimate={estimated.estimate} />
        ) : (
          <EmptyState Icon={Scale} title="Does it beat a plain vote?">
            <p>
              Run graphs on the same questions. The report gives each one's accuracy and cost, and holds it
              against a vote that spends as much.
            </p>
            {plan.last && (
              <a className="button" href={`#/compare/${plan.last}`}>
                Open the last comparison
              </a>
            )}
          </EmptyState>
        )}
      </div>
    </div>
  );
}
