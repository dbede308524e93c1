/** One labelled setting. Bound to a parameter, its control edits that parameter's default. */
import { useId } from "react";
import type { Schema } from "../shared/types";
import { Control } from "./Control";
import { setValue } from "./commands";
import { useDrafts } from "./drafts";
import { type GraphNode, paramOf } from "./graph";
import { Prose } from "./Prose";

export interface Scope {
  /** The schema that holds the definitions. */
  root: Schema;
  /** The node whose settings these are. Only a node's settings can use parameters. */
  node?: GraphNode;
}

export interface ControlProps {
  id?: string;
  name: string;
  schema: Schema;
  value: unknown;
  scope: Scope;
  required?: boolean;
  /** `undefined` leaves the setting to its default. */
  onChange: (value: unknown) => void;
}

const NEW = "+";

export function Field(props: ControlProps) {
  const { name, schema, value, scope, onChange } = props;
  const id = useId();
  const params = useDrafts((state) => state.graph.params);
  const param = scope.node && paramOf(value);
  const current = param ? params[param] : value;
  const composite = schema.type === "array" || schema.type === "object";
  const title = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  let fresh = name.replace(/\W/g, "_");
  while (fresh in params) fresh += "_2";

  function bind(choice: string) {
    if (choice === NEW) setValue(["params", fresh], current ?? schema.default ?? null);
    onChange(choice ? `$${choice === NEW ? fresh : choice}` : (current ?? undefined));
  }

  return (
    <div className="ed-field" data-type={schema.type}>
      <div className="ed-label">
        {composite ? <b>{title}</b> : <label htmlFor={id}>{title}</label>}
        {scope.node && !schema.properties && (
          <span
            className="ed-bind"
            data-bound={!!param}
            title={param ? `This is the graph's parameter ${param}` : "Use a parameter"}
          >
            <span aria-hidden>${param}</span>
            <select
              aria-label={`Parameter for ${name}`}
              value={param ?? ""}
              onChange={(event) => bind(event.target.value)}
            >
              <option value="">A fixed value</option>
              {[...new Set([...Object.keys(params), ...(param ? [param] : [])])].map((key) => (
                <option key={key} value={key}>
                  ${key}
                </option>
              ))}
              <option value={NEW}>New parameter ${fresh}</option>
            </select>
          </span>
        )}
      </div>
      <Control
        {...props}
        id={id}
        value={current}
        onChange={param ? (next) => setValue(["params", param], next ?? null) : onChange}
      />
      {schema.description && !schema.properties && (
        <small>
          <Prose text={schema.description} />
        </small>
      )}
    </div>
  );
}
