import { diffLines } from "diff";
import { memo } from "react";
import type { AskRun } from "../shared/types";
import { count } from "./format";
import { Pane } from "./Pane";

const Difference = memo(({ title, before, after }: { title: string; before: string; after: string }) => (
  <div className="run-diff">
    <b>{title}</b>
    {diffLines(before, after).map(({ added, removed, value }, place) => {
      const Line = added ? "ins" : removed ? "del" : "span";
      const lines = value.replace(/\n$/, "").split("\n");
      const shown = Line === "span" && lines.length > 3 ? [lines[0], "⋯", lines.at(-1)] : lines;
      // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
      return <Line key={place}>{shown.join("\n")}</Line>;
    })}
  </div>
));

/** What differs between a run and its rerun, and what the rerun really cost. */
export function Changes({ before, after }: { before: AskRun; after: AskRun }) {
  const names = new Set([...Object.keys(before.prompts), ...Object.keys(after.prompts)]);
  const params = (run: AskRun) => JSON.stringify(run.draft.params ?? {}, null, 1);
  const changed = [
    ...[...names].map((name) => [`Prompt ${name}`, before.prompts[name], after.prompts[name]]),
    ["Graph", before.draft.text, after.draft.text],
    ["Parameters", params(before), params(after)],
    ["Model", before.model, after.model],
  ].filter(([, old, now]) => old !== now);
  const { calls, spent_calls } = after.cost;
  return (
    <Pane label="What changed" head={<h2>What changed</h2>}>
      <p className="notice accent">
        {after.result?.simulated
          ? "Simulated calls are free, and are made afresh each time."
          : `Paid for ${spent_calls} of ${count(calls, "call")}. ${calls - spent_calls} came from the store.`}
      </p>
      {changed.map(([title, old, now]) => (
        <Difference key={title} title={title ?? ""} before={old ?? ""} after={now ?? ""} />
      ))}
      {!changed.length && <p className="muted">The prompts, the graph and the model are the same.</p>}
    </Pane>
  );
}
