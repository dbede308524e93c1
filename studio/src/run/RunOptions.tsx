import type { ChangeEvent } from "react";
import { useLibrary } from "../shared/library";
import type { Form } from "./form";

interface Props {
  form: Form;
  needsGold: boolean;
  onChange: (change: Partial<Form>) => void;
}

export function RunOptions({ form, needsGold, onChange }: Props) {
  const kinds = useLibrary((state) => state.library?.answer_kinds) ?? [form.kind];
  const bind = (field: keyof Form) => ({
    className: "input",
    value: form[field],
    onChange: (event: ChangeEvent<{ value: string }>) => onChange({ [field]: event.target.value }),
  });
  return (
    <div className="run-options">
      <label>
        Answer kind
        <select {...bind("kind")}>
          {kinds.map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
      </label>
      <label className="run-option-wide">
        Choices
        <textarea {...bind("choices")} rows={2} placeholder="One on each line" />
      </label>
      <label className="run-option-wide">
        Tests
        <textarea {...bind("tests")} rows={2} spellCheck={false} placeholder="assert add(2, 3) == 5" />
      </label>
      {needsGold && (
        <label>
          Gold answer
          <input {...bind("gold")} />
        </label>
      )}
      <label>
        Seed
        <input {...bind("seed")} inputMode="numeric" placeholder="Random" />
      </label>
    </div>
  );
}
