import { diffLines } from "diff";

export function Diff({ before, after, labels }: { before: string; after: string; labels: [string, string] }) {
  const parts = diffLines(before, after, { stripTrailingCr: true });
  return (
    <div className="ed-diff">
      <p>
        <span className="badge bad">− {labels[0]}</span> <span className="badge good">+ {labels[1]}</span>
        {before === after && <span className="muted"> They are the same.</span>}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        {[...parts.entries()].map(([index, { added, removed, value }]) => {
          const [Tag, sign] = added
            ? (["ins", "+"] as const)
            : removed
              ? (["del", "−"] as const)
              : (["span", " "] as const);
          return (
            <Tag key={index}>
              {value
                .replace(/\r?\n$/, "")
                .replaceAll("\r", "")
                .replace(/^/gm, `${sign} `)}
            </Tag>
          );
        })}
      </pre>
    </div>
  );
}
