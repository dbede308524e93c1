import ReactMarkdown, { type Components, type Options } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import rehypeKatex from "rehype-katex";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { normaliseMaths } from "./maths";
import "katex/dist/katex.min.css";

const REMARK: Options["remarkPlugins"] = [remarkGfm, [remarkMath, { singleDollarTextMath: false }]];
const REHYPE: Options["rehypePlugins"] = [
  [rehypeKatex, { strict: "ignore", maxSize: 10, maxExpand: 200, errorColor: "inherit" }],
  rehypeHighlight,
];

// A model can be talked into putting private text in an address, so nothing it writes is fetched or followed.
const INERT: Components = {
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
    <ReactMarkdown remarkPlugins={REMARK} rehypePlugins={REHYPE} components={INERT}>
      {normaliseMaths(text)}
    </ReactMarkdown>
  );
}
