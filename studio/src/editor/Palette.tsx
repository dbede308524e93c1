import { memo, useState } from "react";
import type { Library } from "../shared/types";
import { add, type Piece } from "./commands";
import { callsText, KindIcon, LOOKS } from "./looks";
import { SearchBox } from "./SearchBox";
import { requiredValues } from "./schema";

export const PIECE = "application/x-moot-piece";

type Item = Piece & { blurb: string; description: string };

const ORDER = Object.keys(LOOKS);
const rank = (name: string) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);

export const Palette = memo(function Palette({ library, open }: { library: Library; open: string }) {
  const [query, setQuery] = useState("");
  const [shelf, setShelf] = useState("Steps");
  const shelves: Record<string, Item[]> = {
    Steps: library.kinds
      .toSorted((a, b) => rank(a.name) - rank(b.name))
      .map(({ name, description, schema }) => ({
        name,
        description,
        blurb: LOOKS[name]?.blurb ?? description,
        settings: { kind: name, ...requiredValues(schema, library) },
      })),
    Graphs: library.graphs
      .filter(({ name }) => name !== open)
      .toSorted((a, b) => a.name.localeCompare(b.name))
      .map(({ name, description, calls }) => ({
        name,
        description,
        blurb: calls ? `Whole graph, ${callsText(calls)}` : "Whole graph",
        settings: { kind: "graph", graph: name },
      })),
  };
  const sought = query.trim().toLowerCase();
  const items = sought
    ? Object.values(shelves)
        .flat()
        .filter((item) => `${item.name} ${item.blurb} ${item.description}`.toLowerCase().includes(sought))
        .sort((a, b) => +b.name.startsWith(sought) - +a.name.startsWith(sought))
    : (shelves[shelf] ?? []);

  return (
    <aside className="ed-palette" aria-label="Palette">
      <SearchBox
        aria-label="Search the palette"
        placeholder="Search"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && sought && items[0] && add(items[0])}
      />
      {!sought && (
        <div className="ed-tabs">
          {Object.keys(shelves).map((name) => (
            <button key={name} type="button" aria-pressed={name === shelf} onClick={() => setShelf(name)}>
              {name}
            </button>
          ))}
        </div>
      )}
      <div className="ed-pieces">
        {items.map(({ blurb, description, ...piece }) => (
          <button
            key={`${piece.settings.kind}:${piece.name}`}
            type="button"
            draggable
            title={description}
            onDragStart={(event) => event.dataTransfer.setData(PIECE, JSON.stringify(piece))}
            onClick={() => add(piece)}
          >
            <KindIcon kind={String(piece.settings.kind)} />
            <span>
              <strong>{piece.name}</strong>
              <small>{blurb}</small>
            </span>
          </button>
        ))}
        {!items.length && <p className="muted">Nothing matches.</p>}
      </div>
    </aside>
  );
});
