import {
  ChevronDown,
  ChevronUp,
  Maximize2,
  Minimize2,
  Play,
  RotateCw,
  SlidersHorizontal,
} from "lucide-react";
import { api } from "../shared/api";
import type { Checked, Draft } from "../shared/types";
import { BLANK_FORM, obstacle, taskOf } from "./form";
import { ModelPicker, useModel } from "./ModelPicker";
import { RunOptions } from "./RunOptions";
import { RunView } from "./RunView";
import { StatusBadge } from "./StatusBadge";
import { StopButton } from "./StopButton";
import { useStored } from "./stored";
import { useAction } from "./useAction";
import { usePublishActivity } from "./usePublishActivity";
import { isLive, useAskRun, useRun } from "./useRun";
import "./panel.css";

const DOCK = {
  current: null as string | null,
  previous: null as string | null,
  folded: false,
  tall: false,
  options: false,
};

export function RunPanel({ draft, checked }: { draft: Draft; checked: Checked | null }) {
  const [form, setForm] = useStored("question", BLANK_FORM);
  const [dock, setDock] = useStored("dock", DOCK);
  const followed = useRun(dock.current);
  const run = followed.run?.type === "ask" ? followed.run : undefined;
  const before = useAskRun(dock.previous);
  const model = useModel(form.model);
  const { act, busy, error } = useAction();
  usePublishActivity(run?.draft.name === draft.name ? run : undefined, form.question);

  const task = taskOf(form, checked);
  const blocked = obstacle(form, checked);
  // Another graph's run would be taken for this one's. It shows again when that graph is open.
  const hasRun =
    dock.current !== null && !followed.error && (!run || isLive(run) || run.draft.name === draft.name);
  const ready = !blocked && !busy && !isLive(run) && task.question !== "";
  const optionsSet = [form.kind !== "auto", form.choices, form.tests, form.seed].filter(Boolean).length;
  const start = (again?: { id: string; seed: number }) =>
    act(async () => {
      const seed = again?.seed ?? (form.seed.trim() ? Number(form.seed) : null);
      const { id } = await api.ask(draft, task, model, seed);
      setDock({ current: id, previous: again?.id ?? null, folded: false, options: false });
    });

  return (
    <section
      className="run-dock"
      aria-label="Try the graph"
      data-size={!hasRun || dock.folded ? "bar" : dock.tall ? "tall" : "half"}
    >
      <div className="run-bar">
        <textarea
          className="input"
          aria-label="Question"
          rows={1}
          placeholder="Ask this graph a question…"
          value={form.question}
          onChange={(event) => setForm({ question: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            if (ready) start();
          }}
        />
        <ModelPicker value={form.model} onChange={(chosen) => setForm({ model: chosen })} />
        <button
          type="button"
          className="button ghost"
          aria-expanded={dock.options}
          onClick={() => setDock({ options: !dock.options })}
        >
          <SlidersHorizontal size={14} /> Options
          {optionsSet > 0 && <span className="badge accent">{optionsSet}</span>}
        </button>
        {run && !isLive(run) && run.task.question === task.question && (
          <button
            type="button"
            className="button"
            disabled={!ready}
            title="Run again with the same seed, paying only for the calls that changed, and see both side by side"
            onClick={() => start(run)}
          >
            <RotateCw size={14} /> Rerun
          </button>
        )}
        {run && isLive(run) ? (
          <StopButton disabled={busy} onClick={() => act(() => api.stop(run.id))} />
        ) : (
          <button
            type="button"
            className="button primary"
            disabled={!ready}
            title={blocked ?? (task.question ? undefined : "Type a question first")}
            onClick={() => start()}
          >
            <Play size={13} fill="currentColor" /> Run
          </button>
        )}
        {run && dock.folded && <StatusBadge status={run.status} />}
        {hasRun && !dock.folded && (
          <button
            type="button"
            className="button ghost icon"
            aria-label={dock.tall ? "Shrink the panel" : "Expand the panel"}
            onClick={() => setDock({ tall: !dock.tall })}
          >
            {dock.tall ? <Minimize2 size={14} /> : <Maximize2 size={14} />}
          </button>
        )}
        {hasRun && (
          <button
            type="button"
            className="button ghost icon"
            aria-label={dock.folded ? "Show the turns" : "Hide the turns"}
            onClick={() => setDock({ folded: !dock.folded })}
          >
            {dock.folded ? <ChevronUp size={16} /> : <ChevronDown size={16} />}
          </button>
        )}
      </div>
      {dock.options && <RunOptions form={form} needsGold={checked?.needs_gold ?? false} onChange={setForm} />}
      {blocked && (
        <p className="run-blocked" title={blocked}>
          {blocked}
        </p>
      )}
      {error && (
        <p className="notice bad" role="alert">
          {error}
        </p>
      )}
      {run && !dock.folded && <RunView key={run.id} run={run} before={before} />}
    </section>
  );
}
