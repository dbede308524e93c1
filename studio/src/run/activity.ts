import { create } from "zustand";

/** What the run in the panel is doing, for the canvas to show. Names are those of the open graph's own nodes. */
export const useActivity = create<{ active: string | null; visited: string[]; question: string }>(() => ({
  active: null,
  visited: [],
  question: "",
}));
