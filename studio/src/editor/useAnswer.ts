import { useEffect, useState } from "react";

/** Asks again once `ask` has stopped changing, and keeps the last answer until the next one comes. */
export function useAnswer<T>(ask: () => Promise<T>, delay = 250): { answer?: T; error?: string } {
  const [state, setState] = useState<{ answer?: T; error?: string }>({});
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(
      () =>
        ask().then(
          (answer) => wanted && setState({ answer }),
          (error: Error) => wanted && setState({ error: error.message }),
        ),
      delay,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [ask, delay]);
  return state;
}
