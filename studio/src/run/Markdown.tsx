import ReactMarkdown, { type Components, type Options } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { Formula } from "./Formula";
import { normaliseMaths } from "./maths";

const REMARK: Options["remarkPlugins"] = [remarkGfm, [remarkMath, { singleDollarTextMath: false }]];
const REHYPE: Options["rehypePlugins"] = [[rehypeHighlight, { plainText: ["math"] }]];

const COMPONENTS: Components = {
  code: ({ className, children }) =>
    className?.includes("language-math") ? (
      <Formula source={String(children)} display={!className.includes("math-inline")} />
    ) : (
      <code className={className}>{children}</code>
    ),
  // A model can be talked into putting private text in an address, so nothing it writes is fetched or followed.
  a: ({ href, children }) => (
    <>
      <u>{children}</u>
      {href && href !== children && <span className="muted"> ({href})</span>}
    </>
  ),
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
};

export default function Markdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={REMARK} rehypePlugins={REHYPE} components={COMPONENTS}>
      {normaliseMaths(text)}
    </ReactMarkdown>
  );
}
