import { X } from "lucide-react";
import { useLibrary } from "../shared/library";
import { type Contender, specOf } from "./plan";

const written = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export function GraphPicker({
  graphs,
  onChange,
}: {
  graphs: Contender[];
  onChange: (graphs: Contender[]) => void;
}) {
  const offered = useLibrary((state) => state.library?.graphs) ?? [];
  const add = (name: string) =>
    onChange([...graphs, { key: Math.max(0, ...graphs.map(({ key }) => key)) + 1, name, params: {} }]);
  const setParam = (graph: Contender, param: string, value: string) =>
    onChange(
      graphs.map((other) =>
        other === graph ? { ...graph, params: { ...graph.params, [param]: value } } : other,
      ),
    );
  return (
    <>
      {graphs.map((graph) => {
        const entry = offered.find(({ name }) => name === graph.name);
        return (
          <div key={graph.key} className="compare-graph">
            <details>
              <summary>{specOf(graph)}</summary>
              <p className="compare-hint">
                {entry ? entry.description : "This graph is no longer in the workspace."}
              </p>
              <div className="compare-fields">
                {Object.entries(entry?.params ?? {}).map(([param, usual]) => (
                  <label key={param}>
                    {param}
                    <input
                      className="input"
                      placeholder={usual === null ? "none" : written(usual)}
                      value={graph.params[param] ?? ""}
                      onChange={(event) => setParam(graph, param, event.target.value)}
                    />
                  </label>
                ))}
              </div>
            </details>
            <button
              type="button"
              className="button ghost icon"
              aria-label={`Remove ${graph.name}`}
              onClick={() => onChange(graphs.filter((other) => other !== graph))}
            >
              <X size={14} />
            </button>
          </div>
        );
      })}
      <select
        className="input"
        aria-label="Add a graph"
        value=""
        onChange={(event) => add(event.target.value)}
      >
        <option value="">Add a graph…</option>
        {offered.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </>
  );
}
