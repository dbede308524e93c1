import { useCallback, useRef, useState } from "react";
import { useLibrary } from "../shared/library";

function load<T extends object>(key: string, initial: T): T {
  try {
    return { ...initial, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return initial;
  }
}

/** State that outlives a reload. Workspaces served on one port in turn share an origin, so each has its key. */
export function useStored<T extends object>(name: string, initial: T): [T, (change: Partial<T>) => void] {
  const key = `moot:${useLibrary((state) => state.library?.workspace)}:${name}`;
  const [value, setValue] = useState(() => load(key, initial));
  const latest = useRef(value);
  const update = useCallback(
    (change: Partial<T>) => {
      latest.current = { ...latest.current, ...change };
      setValue(latest.current);
      try {
        localStorage.setItem(key, JSON.stringify(latest.current));
      } catch {
        // Storage is full or switched off. The form still works until the page is reloaded.
      }
    },
    [key],
  );
  return [value, update];
}
