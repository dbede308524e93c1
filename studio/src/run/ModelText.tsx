import { Component, lazy, memo, type ReactNode, Suspense } from "react";
import { PlainText } from "./PlainText";
import "./text.css";

const Markdown = lazy(() => import("./Markdown"));

/** The parser takes quadratic time over runs of markup and deep nesting, which a looping model does write. */
export function isSafeToParse(text: string) {
  return (
    text.length <= 30_000 &&
    (text.match(/[*_[\]`~|]/g)?.length ?? 0) <= 2500 &&
    !/^[ \t>*+\-\d.)]{120}/m.test(text)
  );
}

class Fallback extends Component<{ to: ReactNode; children: ReactNode }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render() {
    return this.state.failed ? this.props.to : this.props.children;
  }
}

export const ModelText = memo(({ text }: { text: string }) => {
  const plain = <PlainText text={text} />;
  if (!isSafeToParse(text)) return plain;
  return (
    <Fallback key={text} to={plain}>
      <Suspense fallback={plain}>
        <div className="model-text">
          <Markdown text={text} />
        </div>
      </Suspense>
    </Fallback>
  );
});
