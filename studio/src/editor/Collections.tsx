/** Controls for values with parts: lists, objects and mappings. */
import { Plus, X } from "lucide-react";
import { useLibrary } from "../shared/library";
import { Control, optionsFor } from "./Control";
import { type ControlProps, Field } from "./Field";
import { freeName } from "./graph";
import { IconButton } from "./IconButton";
import { fieldsOf, firstValue, plain } from "./schema";
import { TextBox } from "./TextBox";
import { asMapping, isMapping, type Mapping } from "./yamlEdit";

export function AddButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <button type="button" className="ed-add" aria-label={label} onClick={onClick}>
      <Plus size={13} /> Add
    </button>
  );
}

function changed(mapping: Mapping, key: string, value: unknown): Mapping {
  return Object.fromEntries(
    Object.entries({ ...mapping, [key]: value }).filter(([, part]) => part !== undefined),
  );
}
const unlessEmpty = (value: object) => (Object.keys(value).length ? value : undefined);

export function ListControl({ name, schema, value, scope, onChange }: ControlProps) {
  const library = useLibrary((state) => state.library);
  const item = plain(schema.items ?? {}, scope.root);
  const written = typeof value === "string" ? value.split(",").map((part) => part.trim()) : value;
  const items: unknown[] = Array.isArray(written) ? written : [];
  const first = () => optionsFor(name, item, scope)?.[0] ?? (library && firstValue(item, library));
  return (
    <div className="ed-parts">
      {[...items.entries()].map(([index, part]) => (
        <div key={index} className="ed-part">
          <Control
            name={`${name} ${index + 1}`}
            schema={item}
            value={part}
            scope={scope}
            required
            onChange={(next) => onChange(items.with(index, next ?? (item.properties ? {} : "")))}
          />
          <IconButton
            icon={X}
            label={`Remove ${name} ${index + 1}`}
            onClick={() => onChange(unlessEmpty(items.toSpliced(index, 1)))}
          />
        </div>
      ))}
      <AddButton label={`Add to ${name}`} onClick={() => onChange([...items, first()])} />
    </div>
  );
}

export function ObjectControl({ name, schema, value, scope, onChange }: ControlProps) {
  const mapping = asMapping(value);
  const told = Object.entries(mapping).map(([key, part]) => (key === "name" ? part : `${key}: ${part}`));
  return (
    <details className="ed-object" open={schema.format === "unfolded" || undefined}>
      <summary>{schema.format === "unfolded" ? schema.description : told.join(", ") || name}</summary>
      {fieldsOf(schema, scope.root).map(([key, field]) => (
        <Field
          key={key}
          name={key}
          schema={field}
          value={mapping[key]}
          scope={scope}
          onChange={(next) => onChange(unlessEmpty(changed(mapping, key, next)))}
        />
      ))}
    </details>
  );
}

export function MappingControl({ name, schema, value, scope, onChange }: ControlProps) {
  const mapping = asMapping(value);
  const entries = Object.entries(mapping);
  const inner = isMapping(schema.additionalProperties) ? plain(schema.additionalProperties, scope.root) : {};
  const rename = (index: number, key: string) =>
    key && !(key in mapping) && onChange(Object.fromEntries(entries.with(index, [key, entries[index]?.[1]])));
  return (
    <div className="ed-parts">
      {entries.map(([key, part], index) => (
        <div key={key} className="ed-part pair">
          <TextBox
            aria-label={`Name of ${key}`}
            whenDone
            value={key}
            onChange={(next) => rename(index, next)}
          />
          <Control
            name={`${name} ${key}`}
            schema={inner}
            value={part}
            scope={scope}
            onChange={(next) => onChange({ ...mapping, [key]: next ?? null })}
          />
          <IconButton
            icon={X}
            label={`Remove ${key}`}
            onClick={() => onChange(unlessEmpty(changed(mapping, key, undefined)))}
          />
        </div>
      ))}
      <AddButton
        label={`Add to ${name}`}
        onClick={() =>
          onChange({ ...mapping, [freeName("name", Object.keys(mapping)).replace("-", "_")]: null })
        }
      />
    </div>
  );
}
