import { create } from "zustand";
import { persist } from "zustand/middleware";

export const useTheme = create<{ theme: "light" | "dark"; toggle: () => void }>()(
  persist(
    (set) => ({
      theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
      toggle: () => set(({ theme }) => ({ theme: theme === "dark" ? "light" : "dark" })),
    }),
    { name: "moot-theme" },
  ),
);
