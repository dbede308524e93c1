import { useEffect, useState } from "react";
import { api } from "../shared/api";
import type { RunEntry } from "../shared/types";

const POLL_MS = 2000;

/** Keeps asking, since runs also start at the command line and reach MLflow after they end. */
export function useRuns() {
  const [listed, setListed] = useState<{ runs?: RunEntry[]; error?: string }>({});
  useEffect(() => {
    const load = () =>
      api.runs().then(setListed, (failure) => setListed(({ runs }) => ({ runs, error: failure.message })));
    load();
    const timer = setInterval(load, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return listed;
}
