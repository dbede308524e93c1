import { count, money } from "../run/format";
import type { Estimate } from "../shared/types";
import { Figures } from "./Figures";

export function EstimateTable({ estimate }: { estimate: Estimate }) {
  const priced = estimate.money !== null;
  return (
    <section className="compare-card" aria-label="Estimated cost">
      <h2>What it would cost</h2>
      <Figures
        figures={{
          Questions: estimate.questions.toLocaleString("en"),
          Calls: Math.round(estimate.calls).toLocaleString("en"),
          Tokens: Math.round(estimate.tokens).toLocaleString("en"),
          Money: estimate.money === null ? "No prices set" : money(estimate.money),
        }}
      />
      <table>
        <thead>
          <tr>
            <th>Graph</th>
            <th>Questions</th>
            <th>Calls</th>
            <th>Tokens</th>
            {priced && <th>Money</th>}
          </tr>
        </thead>
        <tbody>
          {estimate.graphs.map(({ name, data, calls, tokens, money: price }) => (
            <tr key={`${name}/${data}`}>
              <td>{name}</td>
              <td>{data}</td>
              <td>{[...new Set([calls.least, calls.most])].map((n) => n.toLocaleString("en")).join("–")}</td>
              <td>{Math.round(tokens).toLocaleString("en")}</td>
              {priced && <td>{price === null ? "–" : money(price)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="compare-hint">
        {estimate.baseline_samples > 0 &&
          `The baseline vote draws ${count(estimate.baseline_samples, "sample")} a question. `}
        Tokens come from a rehearsal on the simulated model, with replies of 150 tokens. Calls already in the
        store cost nothing.
      </p>
    </section>
  );
}
