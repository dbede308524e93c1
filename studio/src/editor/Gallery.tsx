/** The start screen. */
import "./gallery.css";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Library } from "../shared/types";
import { Dialog } from "./Dialog";
import { newGraph, openGraph } from "./disk";
import { discard, isDirty, useDrafts } from "./drafts";
import { BLANK } from "./graph";
import { IconButton } from "./IconButton";
import { callsText, KindIcon } from "./looks";
import { SearchBox } from "./SearchBox";

/** The graphs to meet first, each with the kind whose icon suits it. */
const FEATURED: Record<string, string> = {
  vote: "vote",
  debate: "exchange",
  "judged-debate": "judge",
  refine: "revise",
  "debate-then-refine": "fuse",
  escalate: "repeat",
};

export function Gallery({ library }: { library: Library }) {
  const { sheets, error } = useDrafts();
  const [query, setQuery] = useState("");
  const [discarding, setDiscarding] = useState<string>();
  const unsaved = Object.entries(sheets).flatMap(([name, sheet]) =>
    isDirty(sheet) && sheet.text !== BLANK ? [name] : [],
  );
  const unfiled = unsaved
    .filter((name) => !library.graphs.some((graph) => graph.name === name))
    .map((name) => ({ name, origin: "own", description: "A draft, kept in this browser.", calls: null }));
  const graphs = [...unfiled, ...library.graphs].filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const yours = graphs.filter(({ name, origin }) => origin !== "built-in" || unsaved.includes(name));
  const others = graphs.filter((graph) => !yours.includes(graph));
  const shelves = {
    "Your graphs": yours,
    "Good places to start": Object.keys(FEATURED).flatMap((name) =>
      others.filter((graph) => graph.name === name),
    ),
    "More built-in graphs": others.filter(({ name }) => !(name in FEATURED)),
  };

  return (
    <div className="ed-gallery">
      <div className="ed-welcome">
        <div>
          <h2>How should your models reach an answer?</h2>
          <p className="muted">
            Open a graph that votes, debates or refines and change it, or draw your own. Then ask it a
            question.
          </p>
        </div>
        <SearchBox
          aria-label="Search graphs"
          placeholder="Search graphs"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <button type="button" className="button primary" onClick={newGraph}>
          <Plus size={15} /> New graph
        </button>
      </div>
      {error && (
        <p className="notice bad" role="alert">
          {error}
        </p>
      )}
      {!graphs.length && <p className="muted">No graph matches.</p>}
      {Object.entries(shelves)
        .filter(([, shelf]) => shelf.length)
        .map(([title, shelf]) => (
          <section key={title}>
            <h3>{title}</h3>
            <ul>
              {shelf.map(({ name, description, calls }) => (
                <li key={name} className="ed-tile">
                  <span className="ed-row">
                    <KindIcon kind={FEATURED[name] ?? "graph"} />
                    <button type="button" aria-label={`Open ${name}`} onClick={() => openGraph(name)}>
                      {name}
                    </button>
                    {unsaved.includes(name) ? (
                      <span className="badge warn">Unsaved</span>
                    ) : (
                      calls && <span className="badge">{callsText(calls)}</span>
                    )}
                  </span>
                  <span className="muted">{description}</span>
                  {unsaved.includes(name) && (
                    <IconButton
                      icon={Trash2}
                      label={`Discard the edits to ${name}`}
                      onClick={() => setDiscarding(name)}
                    />
                  )}
                </li>
              ))}
            </ul>
          </section>
        ))}
      {discarding && (
        <Dialog
          title={`Discard the edits to ${discarding}?`}
          size="small"
          onClose={() => setDiscarding(undefined)}
        >
          <p className="ed-dialog-body muted">This cannot be undone. No file changes.</p>
          <div className="ed-dialog-foot">
            <button type="button" className="button" onClick={() => setDiscarding(undefined)}>
              Keep
            </button>
            <button
              type="button"
              className="button primary"
              onClick={() => {
                discard(discarding);
                setDiscarding(undefined);
              }}
            >
              Discard
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
