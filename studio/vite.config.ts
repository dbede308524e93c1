import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [
    react(),
    {
      // KaTeX offers each font three times, and every browser that runs the studio takes the first.
      name: "woff2-only",
      enforce: "pre",
      transform: (code, id) =>
        id.includes("katex") && id.endsWith(".css")
          ? code.replace(/,\s*url\([^)]+\.(woff|ttf)\) format\([^)]+\)/g, "")
          : null,
    },
  ],
  build: { outDir: "../src/moot/server/bundle", emptyOutDir: true, chunkSizeWarningLimit: 2000 },
  server: {
    proxy: {
      "/api": {
        target: "http://127.0.0.1:7860",
        changeOrigin: true,
        headers: { origin: "http://127.0.0.1:7860" },
      },
    },
  },
});
