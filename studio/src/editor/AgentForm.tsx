import type { Schema } from "../shared/types";
import { CodeBox } from "./CodeBox";
import { Field } from "./Field";
import { asMapping, readYaml, setIn } from "./yamlEdit";

/** See src/moot/workspace/agents.py. */
const FIELDS: Record<string, Schema> = {
  description: { type: "string" },
  system: {
    type: "string",
    format: "long",
    description: "A template. It can use `question`, `choices`, `kind` and `name`.",
  },
  knowledge: { type: "string", format: "long", description: "Text that only this agent is shown." },
  model: { type: "string", description: "Default: the run's." },
  temperature: { type: "number", default: 0.7, minimum: 0, maximum: 2 },
  top_p: { type: "number", default: 0.9, minimum: 0, maximum: 1 },
  max_tokens: { type: "integer", default: 512, minimum: 1 },
};

export function AgentForm({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  let agent: unknown;
  try {
    agent = readYaml(text);
  } catch {
    return <CodeBox label="Agent file" text={text} isYaml onChange={onChange} />;
  }
  return (
    <div className="ed-agent">
      {Object.entries(FIELDS).map(([name, schema]) => (
        <Field
          key={name}
          name={name}
          schema={schema}
          value={asMapping(agent)[name]}
          scope={{ root: {} }}
          onChange={(value) => onChange(setIn(text, [name], value))}
        />
      ))}
    </div>
  );
}
