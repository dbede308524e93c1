import { useLibrary } from "../shared/library";

/** The model to send: null, for the server's default, unless the one chosen is still on offer. */
export function useModel(chosen: string): string | null {
  const models = useLibrary((state) => state.models);
  return chosen && (!models || models.models.includes(chosen)) ? chosen : null;
}

export function ModelPicker({
  value,
  onChange,
  unset,
}: {
  value: string;
  onChange: (model: string) => void;
  unset?: string;
}) {
  const models = useLibrary((state) => state.models);
  return (
    <select
      className="input"
      aria-label="Model"
      title={models?.error ?? models?.endpoint}
      value={useModel(value) ?? ""}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">{unset ?? (models?.default ? `${models.default} (default)` : "Default model")}</option>
      {models?.models.map((model) => (
        <option key={model} value={model}>
          {model === "sim" ? "sim (simulated, free)" : model}
        </option>
      ))}
    </select>
  );
}
