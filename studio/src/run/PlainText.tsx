import { useState } from "react";
import { count } from "./format";

const PAGE = 20_000;

/** Text exactly as it is, a page at a time, since laying out megabytes stalls the browser. */
export function PlainText({ text }: { text: string }) {
  const [length, setLength] = useState(PAGE);
  return (
    <>
      <pre className="plain-text">{text.slice(0, length)}</pre>
      {text.length > length && (
        <button type="button" className="button" onClick={() => setLength(length * 2)}>
          Show more ({count(text.length - length, "character")} left)
        </button>
      )}
    </>
  );
}
