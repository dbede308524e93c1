/** Picks the control for a schema. */
import { useLibrary } from "../shared/library";
import type { Schema } from "../shared/types";
import { Choice } from "./Choice";
import { ListControl, MappingControl, ObjectControl } from "./Collections";
import { useDrafts } from "./drafts";
import type { ControlProps, Scope } from "./Field";
import { namesFor } from "./schema";
import { TextBox } from "./TextBox";
import { asMapping, readYaml } from "./yamlEdit";

export function optionsFor(name: string, schema: Schema, scope: Scope): string[] | undefined {
  const { library, models } = useLibrary.getState();
  if (schema.enum) return schema.enum;
  if (schema.format === "model") return models?.models ?? [];
  if (/(^|_)model$|^models /.test(name) && (schema.type ?? "string") === "string")
    return models?.models ?? [];
  if (schema.format !== "node") return library && namesFor(schema.format, library);
  const others = useDrafts.getState().graph.nodes.filter((node) => node.name !== scope.node?.name);
  const readable = others.flatMap(({ name: node, settings: { seats } }) => {
    const named = (Array.isArray(seats) ? seats : []).map((seat) => asMapping(seat).name).filter(Boolean);
    return [node, ...named.map((seat) => `${node}.${seat}`)];
  });
  return [...readable, "positions"];
}

const shown = (value: unknown) =>
  value == null
    ? ""
    : Array.isArray(value)
      ? `[${value.map((part) => (typeof part === "object" ? JSON.stringify(part) : part)).join(", ")}]`
      : typeof value === "object"
        ? JSON.stringify(value)
        : String(value);

/** Where the schema does not ask for text, `3`, `true` and `[a, b]` mean what they do in the file. */
function understood(text: string, schema: Schema): unknown {
  if (!text) return undefined;
  if (schema.type === "string" || !/^(-?\.?\d|true$|false$|\[|\{)/.test(text)) return text;
  try {
    return readYaml(text);
  } catch {
    return text;
  }
}

export function Control(props: ControlProps) {
  const { id, name, schema, value, scope, onChange } = props;
  // The options are read from these, so the control must follow them.
  useLibrary();
  const label = id ? undefined : name;
  if (schema.type === "array") return <ListControl {...props} />;
  if (schema.properties) return <ObjectControl {...props} />;
  if (schema.type === "object") return <MappingControl {...props} />;
  if (schema.type === "boolean")
    return (
      <input
        id={id}
        aria-label={label}
        type="checkbox"
        checked={!!(value ?? schema.default)}
        onChange={(event) => onChange(event.target.checked)}
      />
    );
  const options = optionsFor(name, schema, scope);
  if (options) return <Choice {...props} options={options} />;
  const numeric = (schema.type === "integer" || schema.type === "number") && typeof value !== "string";
  return (
    <TextBox
      id={id}
      aria-label={label}
      long={schema.format === "long"}
      {...(numeric && {
        type: "number",
        min: schema.minimum,
        max: schema.maximum,
        step: schema.type === "integer" ? 1 : "any",
      })}
      placeholder={shown(schema.default)}
      value={shown(value)}
      onChange={(text) => onChange(understood(text, schema))}
    />
  );
}
