import { Square } from "lucide-react";

export function StopButton(props: { disabled: boolean; onClick: () => void }) {
  return (
    <button type="button" className="button" {...props}>
      <Square size={12} fill="currentColor" /> Stop
    </button>
  );
}
