import type { Cost } from "../shared/types";
import { count, duration, money } from "./format";

export function CostLine({ cost, seconds }: { cost: Cost; seconds?: number }) {
  const reused = cost.calls - cost.spent_calls;
  const tokens = reused > 0 ? cost.spent_tokens : cost.tokens;
  const parts = [
    reused > 0 ? `${count(cost.spent_calls, "call")} paid` : count(cost.calls, "call"),
    tokens !== null && count(tokens, "token"),
    cost.money !== null && money(cost.money),
    reused > 0 && `${reused.toLocaleString("en")} from the store`,
    seconds !== undefined && duration(seconds),
  ];
  return (
    <span className="run-cost" data-testid="cost">
      {parts.filter(Boolean).join(" · ")}
    </span>
  );
}
