import { useLibrary } from "../shared/library";
import type { Schema } from "../shared/types";
import { CodeBox } from "./CodeBox";
import { Field } from "./Field";
import { fieldsOf } from "./schema";
import { asMapping, readYaml, setIn } from "./yamlEdit";

const PARAGRAPHS: Record<string, Schema> = {
  system: { format: "long", description: "A template. It can use `question`, `choices`, `kind` and `name`." },
  knowledge: { format: "long" },
};

export function AgentForm({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  const form = useLibrary((state) => state.library?.agent_schema);
  let agent: unknown;
  try {
    agent = readYaml(text);
  } catch {
    return <CodeBox label="Agent file" text={text} isYaml onChange={onChange} />;
  }
  return (
    <div className="ed-agent">
      {fieldsOf(form ?? {}).map(([name, schema]) => (
        <Field
          key={name}
          name={name}
          schema={{ ...schema, ...PARAGRAPHS[name] }}
          value={asMapping(agent)[name]}
          scope={{ root: {} }}
          onChange={(value) => onChange(setIn(text, [name], value))}
        />
      ))}
    </div>
  );
}
