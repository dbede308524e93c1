import { Upload as UploadIcon } from "lucide-react";
import { useState } from "react";
import { count, oneLine } from "../run/format";
import { useStored } from "../run/stored";
import { useAction } from "../run/useAction";
import { api } from "../shared/api";
import { useLibrary } from "../shared/library";
import type { Upload } from "../shared/types";

export function QuestionPicker({ source, onChange }: { source: string; onChange: (source: string) => void }) {
  const library = useLibrary((state) => state.library);
  const [{ upload }, keep] = useStored("upload", { upload: null as Upload | null });
  const [over, setOver] = useState(false);
  const { act, busy, error } = useAction();
  const groups = [
    { label: "Question sets", prefix: "data", entries: library?.data ?? [] },
    { label: "Experiments", prefix: "experiment", entries: library?.experiments ?? [] },
  ];
  const picked = groups.flatMap(({ prefix, entries }) =>
    entries.filter(({ name }) => `${prefix}:${name}` === source),
  )[0];
  const send = (file?: File) =>
    file &&
    act(async () => {
      const read = await api.upload(file);
      keep({ upload: read });
      useLibrary.setState({ library: await api.library() });
      onChange(`data:${read.name}`);
    });
  return (
    <>
      <select
        className="input"
        aria-label="Questions"
        value={source}
        onChange={(event) => onChange(event.target.value)}
      >
        <option value="">Pick a question set or an experiment…</option>
        {groups.map(({ label, prefix, entries }) => (
          <optgroup key={prefix} label={label}>
            {entries.map(({ name }) => (
              <option key={name} value={`${prefix}:${name}`}>
                {name}
              </option>
            ))}
          </optgroup>
        ))}
      </select>
      {upload && source === `data:${upload.name}` ? (
        <div className="compare-sample">
          <b>
            {count(upload.questions, "question")}, {upload.labelled} with an answer · {upload.kind}
          </b>
          {upload.sample.slice(0, 3).map(({ question, gold }, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a file may hold the same question twice
            <p key={place}>
              <span>{oneLine(question, 120)}</span>
              {gold !== null && <span className="badge">{oneLine(gold, 14)}</span>}
            </p>
          ))}
        </div>
      ) : (
        picked?.description && <p className="compare-hint">{picked.description}</p>
      )}
      <label
        className="compare-drop"
        data-over={over || undefined}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          send(event.dataTransfer.files[0]);
        }}
      >
        <UploadIcon size={16} />
        <span>
          <b>{busy ? "Reading…" : "Upload a file"}</b> or drop it here
          <small>CSV, JSON, xlsx or Parquet</small>
        </span>
        <input
          type="file"
          onChange={(event) => {
            send(event.target.files?.[0]);
            // Otherwise picking the same file again, once it is mended, fires no event.
            event.target.value = "";
          }}
        />
      </label>
      {error && (
        <p className="notice bad" role="alert">
          {error}
        </p>
      )}
    </>
  );
}
