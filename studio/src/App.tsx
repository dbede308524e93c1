import { Moon, Sun } from "lucide-react";
import { useEffect } from "react";
import { Compare } from "./compare/Compare";
import { Editor } from "./editor/Editor";
import { History } from "./history/History";
import { useLibrary, watchWorkspace } from "./shared/library";
import { useRoute } from "./shared/route";
import { useTheme } from "./shared/theme";

const VIEWS = { build: "Build", compare: "Compare", runs: "Runs" };

export function App() {
  const [view = "build"] = useRoute();
  const { theme, toggle } = useTheme();
  const { library, offline } = useLibrary();
  useEffect(watchWorkspace, []);
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <div className="app">
      <header className="topbar">
        <h1>
          <svg viewBox="0 0 24 24" width="20" height="20" aria-hidden="true">
            <circle cx="12" cy="6" r="4" />
            <circle cx="5" cy="17" r="4" opacity="0.75" />
            <circle cx="19" cy="17" r="4" opacity="0.5" />
          </svg>
          Moot
        </h1>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([name, label]) => (
            <a key={name} href={`#/${name}`} aria-current={name === view ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {offline && (
          <span className="badge bad" role="alert">
            The studio's server is not answering. Start it again with moot studio.
          </span>
        )}
        <span className="muted">{library?.workspace}</span>
        <button type="button" className="button ghost icon" onClick={toggle} aria-label="Switch theme">
          {theme === "dark" ? <Sun size={16} /> : <Moon size={16} />}
        </button>
      </header>
      <main>
        {!library && !offline && <p className="muted loading">Reading the workspace…</p>}
        {library && (view === "compare" ? <Compare /> : view === "runs" ? <History /> : <Editor />)}
      </main>
    </div>
  );
}
