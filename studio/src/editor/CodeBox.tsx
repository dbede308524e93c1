import { yaml } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import CodeMirror, { EditorView } from "@uiw/react-codemirror";
import { useEffect, useMemo, useState } from "react";
import { useTheme } from "../shared/theme";
import { keepingLineEnds } from "./yamlEdit";

interface Props {
  label: string;
  text: string;
  isYaml?: boolean;
  marks?: { line: number; message: string }[];
  onChange: (text: string) => void;
}

const SETUP = { foldGutter: false, autocompletion: false, closeBrackets: false, highlightActiveLine: false };

export function CodeBox({ label, text, isYaml, marks, onChange }: Props) {
  const theme = useTheme((state) => state.theme);
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(
    () => [
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      isYaml ? [yaml(), lintGutter()] : [],
    ],
    [label, isYaml],
  );
  useEffect(() => {
    if (!view || !marks) return;
    const { doc } = view.state;
    const diagnostics = marks.map(({ line, message }) => {
      const { from, to, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
      return { from: to - text.trimStart().length || from, to, message, severity: "error" as const };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, marks]);
  return (
    <CodeMirror
      className="ed-code"
      height="100%"
      theme={theme}
      value={text.replaceAll("\r\n", "\n")}
      basicSetup={SETUP}
      indentWithTab={false}
      extensions={extensions}
      onCreateEditor={setView}
      onChange={(typed) => onChange(keepingLineEnds(text, () => typed))}
    />
  );
}
