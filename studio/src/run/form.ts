import type { AnswerKind, Checked, Task } from "../shared/types";

export const BLANK_FORM = {
  question: "",
  model: "",
  kind: "auto" as AnswerKind,
  choices: "",
  tests: "",
  gold: "",
  seed: "",
};

export type Form = typeof BLANK_FORM;

export function taskOf(form: Form, checked: Checked | null): Task {
  return {
    question: form.question.trim(),
    kind: form.kind,
    choices: form.choices
      .split("\n")
      .map((choice) => choice.trim())
      .filter(Boolean),
    tests: form.tests.trim() ? form.tests : null,
    gold: checked?.needs_gold ? form.gold.trim() : null,
  };
}

/** Why the question cannot be run, apart from its being empty. */
export function obstacle(form: Form, checked: Checked | null): string | null {
  const [problem] = checked?.problems ?? [];
  if (problem) return `Mend ${problem.node ?? "the graph"} to run it: ${problem.message.replaceAll("`", "")}`;
  if (checked?.needs_gold && !form.gold.trim())
    return "This graph uses the oracle. Give the gold answer under Options.";
  if (!/^\d{0,15}$/.test(form.seed.trim())) return "The seed must be a whole number of at most 15 digits.";
  return null;
}
