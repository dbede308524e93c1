import { create } from "zustand";
import { api } from "./api";
import type { Library, Models } from "./types";

const POLL_MS = 1500;

/** `library.revision` changes whenever a file in the workspace does, whoever changed it. */
export const useLibrary = create<{ library?: Library; models?: Models; offline: boolean }>(() => ({
  offline: false,
}));

export async function refreshLibrary() {
  try {
    const { revision } = await api.revision();
    if (revision !== useLibrary.getState().library?.revision)
      useLibrary.setState({ library: await api.library() });
    if (useLibrary.getState().offline) useLibrary.setState({ offline: false });
  } catch {
    useLibrary.setState({ offline: true });
  }
}

export function watchWorkspace() {
  refreshLibrary();
  api.models().then(
    (models) => useLibrary.setState({ models }),
    () => useLibrary.setState({ offline: true }),
  );
  const timer = setInterval(refreshLibrary, POLL_MS);
  return () => clearInterval(timer);
}
