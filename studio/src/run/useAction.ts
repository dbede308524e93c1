import { useState } from "react";

/** A request that a person set off: whether it is under way, and why it failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  async function act(request: () => Promise<unknown>) {
    setBusy(true);
    setError(null);
    try {
      await request();
    } catch (failure) {
      setError((failure as Error).message);
    }
    setBusy(false);
  }
  return { act, busy, error };
}
