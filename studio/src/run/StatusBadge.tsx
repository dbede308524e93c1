import type { Status } from "../shared/types";

const LOOKS: Record<Status, [tone: string, label: string]> = {
  running: ["accent", "Running"],
  waiting: ["warn", "Waiting for you"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  cancelled: ["", "Stopped"],
  unfinished: ["warn", "Unfinished"],
};

export function StatusBadge({ status }: { status: Status }) {
  const [tone, label] = LOOKS[status];
  return <span className={`badge ${tone}`}>{label}</span>;
}
