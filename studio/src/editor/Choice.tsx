/** A select box for an enum, a model or the name of a file or node. */
import { Pencil } from "lucide-react";
import { useState } from "react";
import { useDrafts } from "./drafts";
import type { ControlProps } from "./Field";
import { FileDialog } from "./FileDialog";
import { withParams } from "./graph";
import { IconButton } from "./IconButton";
import { TextBox } from "./TextBox";

const OTHER = "\u0000other";

export function Choice({
  id,
  name,
  schema,
  value,
  scope,
  required,
  options,
  onChange,
}: ControlProps & { options: string[] }) {
  const params = useDrafts((state) => state.graph.params);
  const [typing, setTyping] = useState(false);
  const [editing, setEditing] = useState(false);
  const current = String(value ?? schema.default ?? "");
  const what = schema.format === "prompt" || schema.format === "agent" ? schema.format : null;
  const file = String(withParams(current, params));
  const label = id ? undefined : name;

  return (
    <div className="ed-row">
      {typing ? (
        <TextBox
          id={id}
          aria-label={label}
          autoFocus
          whenDone
          value={current}
          onChange={(text) => onChange(text || undefined)}
          onBlurCapture={() => setTimeout(() => setTyping(false))}
        />
      ) : (
        <select
          id={id}
          aria-label={label}
          className="input"
          value={current}
          onChange={({ target }) =>
            target.value === OTHER ? setTyping(true) : onChange(target.value || undefined)
          }
        >
          {(!current || (schema.default == null && !required)) && (
            <option value="">{required ? "Choose…" : "Default"}</option>
          )}
          {[...new Set([...options, current])].filter(Boolean).map((option) => (
            <option key={option}>{option}</option>
          ))}
          {!schema.enum && <option value={OTHER}>Type a name…</option>}
        </select>
      )}
      {what && scope.node && (
        <IconButton
          icon={Pencil}
          label={`Edit ${what} ${file}`.trim()}
          disabled={!options.includes(file)}
          onClick={() => setEditing(true)}
        />
      )}
      {editing && what && scope.node && (
        <FileDialog
          what={what}
          name={file}
          node={scope.node}
          onUse={onChange}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}
