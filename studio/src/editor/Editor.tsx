import "./editor.css";
import { useLayoutEffect } from "react";
import { useLibrary } from "../shared/library";
import { useDrafts } from "./drafts";
import { Gallery } from "./Gallery";
import { restoreDrafts } from "./storage";
import { Workbench } from "./Workbench";

export function Editor() {
  const library = useLibrary((state) => state.library);
  const open = useDrafts((state) => state.open);
  const workspace = library?.workspace;
  useLayoutEffect(() => {
    if (workspace !== undefined) restoreDrafts(workspace);
  }, [workspace]);
  if (!library) return null;
  return open ? <Workbench library={library} name={open} /> : <Gallery library={library} />;
}
