export function Figures({ figures }: { figures: Record<string, string> }) {
  return (
    <dl className="compare-figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
