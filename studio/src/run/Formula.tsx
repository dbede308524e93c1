import katex from "katex";
import { useLayoutEffect, useRef } from "react";
import "katex/dist/katex.min.css";

const LIMITS = { throwOnError: false, strict: "ignore", maxSize: 10, maxExpand: 200 } as const;

export function Formula({ source, display }: { source: string; display: boolean }) {
  const place = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (place.current)
      katex.render(source, place.current, { ...LIMITS, displayMode: display, errorColor: "inherit" });
  }, [source, display]);
  return <span ref={place} />;
}
