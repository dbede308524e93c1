import { Check, Copy, Download } from "lucide-react";
import { useCallback, useState } from "react";
import { api } from "../shared/api";
import type { Draft } from "../shared/types";
import { Dialog } from "./Dialog";
import { useAnswer } from "./useAnswer";

const FORMATS = {
  python: {
    label: "Python",
    ending: "py",
    about: "Builds the same StateGraph node by node, to go on in code.",
  },
  mermaid: { label: "Mermaid", ending: "mmd", about: "A diagram for a README or a paper." },
};
type Format = keyof typeof FORMATS;

export function ExportDialog({ draft, onClose }: { draft: Draft; onClose: () => void }) {
  const [format, setFormat] = useState<Format>("python");
  const [copied, setCopied] = useState<{ format: Format; ok: boolean }>();
  const ask = useCallback(async () => ({ format, ...(await api.export(draft, format)) }), [draft, format]);
  const { answer, error } = useAnswer(ask, 0);
  const text = answer?.format === format ? answer.text : "";

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied({ format, ok: true });
    } catch {
      setCopied({ format, ok: false });
    }
  }

  function download() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    link.download = `${draft.name.replaceAll("-", "_")}.${FORMATS[format].ending}`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  const done = copied?.format === format && copied.ok;
  return (
    <Dialog title={`Export ${draft.name}`} onClose={onClose}>
      <div className="ed-dialog-body">
        <div className="ed-row">
          <div className="ed-tabs">
            {Object.entries(FORMATS).map(([name, { label }]) => (
              <button
                key={name}
                type="button"
                aria-pressed={name === format}
                onClick={() => setFormat(name as Format)}
              >
                {label}
              </button>
            ))}
          </div>
          <span className="muted">{FORMATS[format].about}</span>
        </div>
        {error ? (
          <p className="notice bad">{error}</p>
        ) : (
          <textarea className="input ed-export" aria-label="Exported text" readOnly wrap="off" value={text} />
        )}
        {copied?.ok === false && (
          <p className="notice warn">The browser refused to copy. Select the text, or download it.</p>
        )}
      </div>
      <div className="ed-dialog-foot">
        <button type="button" className="button" disabled={!text} onClick={copy}>
          {done ? <Check size={15} /> : <Copy size={15} />} {done ? "Copied" : "Copy"}
        </button>
        <button type="button" className="button primary" disabled={!text} onClick={download}>
          <Download size={15} /> Download
        </button>
      </div>
    </Dialog>
  );
}
