import { History as HistoryIcon, MessageCircleQuestion, MousePointerClick, Scale } from "lucide-react";
import { oneLine } from "../run/format";
import { StatusBadge } from "../run/StatusBadge";
import { useStored } from "../run/stored";
import { useRoute } from "../shared/route";
import type { RunEntry } from "../shared/types";
import { EmptyState } from "./EmptyState";
import { MlflowLink } from "./MlflowLink";
import { OpenedRun } from "./OpenedRun";
import { useRuns } from "./useRuns";
import "./history.css";

const WHEN = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

function Row({ run, current }: { run: RunEntry; current: boolean }) {
  const Icon = run.type === "ask" ? MessageCircleQuestion : Scale;
  return (
    <li>
      <a href={`#/runs/${run.id}`} aria-current={current ? "page" : undefined}>
        <Icon size={15} />
        <b>{oneLine(run.question, 120)}</b>
        {run.status === "done" && run.answer ? (
          <span className="badge">{oneLine(run.answer, 14)}</span>
        ) : (
          <StatusBadge status={run.status} />
        )}
        <small>{[WHEN.format(run.started * 1000), run.graph].filter(Boolean).join(" · ")}</small>
      </a>
      <MlflowLink run={run} />
    </li>
  );
}

export function History() {
  const [, id] = useRoute();
  const { runs, error } = useRuns();
  const [filter, setFilter] = useStored("history", { text: "", type: "" });
  if (runs?.length === 0 && !id)
    return (
      <div className="history-main">
        <EmptyState Icon={HistoryIcon} title="No runs yet">
          <p>
            Every question and comparison in this workspace is kept here, those from the command line too.
          </p>
          <a className="button primary" href="#/build">
            Ask a question
          </a>
        </EmptyState>
      </div>
    );
  const words = filter.text.toLowerCase().split(/\s+/);
  const found = runs?.filter((run) => {
    const text = [run.id, run.question, run.graph, run.answer, run.status].join(" ").toLowerCase();
    return (!filter.type || run.type === filter.type) && words.every((word) => text.includes(word));
  });
  return (
    <div className="history">
      <section className="history-list" aria-label="Past runs">
        <div className="history-filter">
          <input
            className="input"
            type="search"
            aria-label="Filter"
            placeholder="Filter runs…"
            value={filter.text}
            onChange={(event) => setFilter({ text: event.target.value })}
          />
          <select
            className="input"
            aria-label="Type"
            value={filter.type}
            onChange={(event) => setFilter({ type: event.target.value })}
          >
            <option value="">All</option>
            <option value="ask">Questions</option>
            <option value="experiment">Comparisons</option>
          </select>
        </div>
        {error && <p className="notice bad">{error}</p>}
        {found?.length === 0 && <p className="muted">No run matches.</p>}
        <ul>
          {found?.map((run) => (
            <Row key={run.id} run={run} current={run.id === id} />
          ))}
        </ul>
        <p className="run-facts">
          A run gets its MLflow link once it is sent there. <code>moot ui</code> serves a local MLflow.
        </p>
      </section>
      <div className="history-main">
        {id ? (
          <OpenedRun id={id} />
        ) : (
          <EmptyState Icon={MousePointerClick} title="Pick a run">
            <p>A question opens as its grid of turns, and a comparison as its report.</p>
          </EmptyState>
        )}
      </div>
    </div>
  );
}
