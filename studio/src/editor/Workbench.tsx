/** The view of one open graph. */
import { ReactFlowProvider } from "@xyflow/react";
import { useCallback, useEffect, useMemo, useState } from "react";
import { RunPanel } from "../run/RunPanel";
import { api } from "../shared/api";
import type { Checked, Library } from "../shared/types";
import { Canvas } from "./Canvas";
import { ConflictDialog } from "./ConflictDialog";
import { followDisk, save, saveAs, takeTheirs } from "./disk";
import { openSheet, useDrafts } from "./drafts";
import { ExportDialog } from "./ExportDialog";
import { freeName } from "./graph";
import { Inspector } from "./Inspector";
import { NameDialog } from "./NameDialog";
import { Palette } from "./Palette";
import { Toolbar } from "./Toolbar";
import { useAnswer } from "./useAnswer";
import { useShortcuts } from "./useShortcuts";

/** The checker's words for an empty graph are meant for someone who writes the file by hand. */
const NO_STEPS: Checked = {
  problems: [{ file: "", line: 1, message: "add a first step from the palette.", node: null, here: true }],
  calls: null,
  needs_gold: false,
};

export function Workbench({ library, name }: { library: Library; name: string }) {
  const text = useDrafts((state) => openSheet(state)?.text ?? "");
  const conflict = useDrafts((state) => state.conflict);
  const broken = useDrafts((state) => state.broken);
  const error = useDrafts((state) => state.error);
  const empty = useDrafts((state) => !state.graph.nodes.length && !state.broken);
  const [yaml, setYaml] = useState(false);
  const [dialog, setDialog] = useState<"name" | "export" | "conflict">();
  const draft = useMemo(() => ({ name, text }), [name, text]);
  const close = () => setDialog(undefined);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a prompt or an inner graph may have changed
  const check = useCallback(() => api.check(draft), [draft, library.revision]);
  const { answer: checked = null, error: unchecked } = useAnswer(check);
  useEffect(() => useDrafts.setState({ checked }), [checked]);
  useEffect(() => {
    if (library.revision && name) followDisk();
  }, [library.revision, name]);

  async function saveOrAsk() {
    if (!openSheet()?.base) setDialog("name");
    else if (await save()) setDialog("conflict");
  }
  useShortcuts(saveOrAsk);

  return (
    <div className="ed-workbench" data-yaml={yaml}>
      <Toolbar
        origin={library.graphs.find((graph) => graph.name === name)?.origin}
        onSave={saveOrAsk}
        onSaveAs={() => setDialog("name")}
        onExport={() => setDialog("export")}
      />
      <Palette library={library} open={name} />
      <div className="ed-stage">
        <ReactFlowProvider>
          <Canvas />
        </ReactFlowProvider>
        <div className="ed-notices" role="alert">
          {conflict && (
            <p className="notice warn">
              This file changed on disk, and you have unsaved edits.
              <button type="button" className="button" onClick={() => setDialog("conflict")}>
                Compare and choose
              </button>
            </p>
          )}
          {broken && (
            <p className="notice warn">
              The canvas shows the last YAML that could be read. {broken}
              {!yaml && (
                <button type="button" className="button" onClick={() => setYaml(true)}>
                  Open the YAML
                </button>
              )}
            </p>
          )}
          {error && (
            <p className="notice bad">
              {error}
              <button type="button" className="button" onClick={() => useDrafts.setState({ error: null })}>
                Dismiss
              </button>
            </p>
          )}
          {unchecked && <p className="notice bad">The graph could not be checked. {unchecked}</p>}
        </div>
      </div>
      <Inspector library={library} text={text} yaml={yaml} setYaml={setYaml} />
      <div className="ed-dock">
        <RunPanel draft={draft} checked={empty ? NO_STEPS : checked} />
      </div>
      {dialog === "export" && <ExportDialog draft={draft} onClose={close} />}
      {dialog === "name" && (
        <NameDialog
          title="Save the graph as"
          suggestion={freeName(
            name,
            library.graphs.map((graph) => graph.name),
          )}
          path={(file) => `graphs/${file}.yaml`}
          onSave={saveAs}
          onClose={close}
        />
      )}
      {dialog === "conflict" && conflict && (
        <ConflictDialog
          file={`graphs/${name}.yaml`}
          theirs={conflict.text}
          mine={text}
          onTake={() => {
            takeTheirs(conflict);
            close();
          }}
          onOverwrite={async () => (await save(conflict.etag)) || close()}
          onClose={close}
        />
      )}
    </div>
  );
}
