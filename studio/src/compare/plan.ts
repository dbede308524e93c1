import type { Comparison } from "../shared/types";

/** One graph to compare, with the parameters that differ from its defaults, as they were typed. */
export type Contender = { key: number; name: string; params: Record<string, string> };

export const BLANK_PLAN = {
  /** `data:NAME` or `experiment:NAME`. */
  source: "",
  graphs: [] as Contender[],
  limit: "",
  model: "",
  baseline: true,
  maxSamples: "",
  last: null as string | null,
};

export type Plan = typeof BLANK_PLAN;

export function specOf({ name, params }: Contender): string {
  const given = Object.entries(params).filter(([, value]) => value.trim());
  return given.length ? `${name}:${given.map(([key, value]) => `${key}=${value.trim()}`).join(",")}` : name;
}

export function sourceOf(plan: Plan): { data?: string; experiment?: string } {
  const colon = plan.source.indexOf(":");
  return colon < 0 ? {} : { [plan.source.slice(0, colon)]: plan.source.slice(colon + 1) };
}

/** What to send, or else what is still missing. */
export function comparisonOf(plan: Plan, model: string | null): Comparison | string {
  const source = sourceOf(plan);
  if (!source.data && !source.experiment) return "Pick or upload questions.";
  if (source.data && !plan.graphs.length) return "Add at least one graph.";
  if (![plan.limit, plan.maxSamples].every((number) => /^([1-9]\d*)?$/.test(number.trim())))
    return "The limit and the largest vote must be whole numbers above 0.";
  return {
    ...source,
    ...(plan.graphs.length ? { graphs: [...new Set(plan.graphs.map(specOf))] } : {}),
    limit: Number(plan.limit) || null,
    model,
    baseline: plan.baseline,
    max_samples: Number(plan.maxSamples) || null,
  };
}
