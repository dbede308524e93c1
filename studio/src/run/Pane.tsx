import type { ReactNode } from "react";

/** What stands beside the grid. */
export function Pane({ label, head, children }: { label: string; head: ReactNode; children: ReactNode }) {
  return (
    <section className="run-pane" aria-label={label}>
      <div className="run-pane-head">{head}</div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="run-pane-body" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}
