import { ExternalLink } from "lucide-react";
import type { RunEntry } from "../shared/types";

export function MlflowLink({ run }: { run: RunEntry }) {
  if (!run.mlflow_url) return null;
  return (
    <a
      className="button ghost"
      href={run.mlflow_url}
      target="_blank"
      rel="noreferrer"
      title="Open in MLflow. The command moot ui serves a local one."
    >
      MLflow <ExternalLink size={12} />
    </a>
  );
}
