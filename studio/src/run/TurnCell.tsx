import { Clock, CornerDownRight, Database, Lock, Shuffle } from "lucide-react";
import { memo } from "react";
import { gist } from "./gist";
import type { Placed } from "./layout";

interface Props extends Placed {
  colour: number | undefined;
  selected: boolean;
  /** The opened turn's author was shown this one. */
  read: boolean;
  tabStop: boolean;
  onOpen: (id: string) => void;
}

const FLAG_ICONS = { locked: Lock, late: Clock, fallback: CornerDownRight };

export const TurnCell = memo(({ turn, open, flipped, colour, selected, read, tabStop, onOpen }: Props) => {
  const { look, Icon, label } = open
    ? { look: "open", Icon: undefined, label: turn.text.slice(-40).trim() || "thinking…" }
    : gist(turn);
  const stored = turn.stored && turn.calls.length > 0;
  const facts = [
    turn.type === "position" ? label : `${turn.type}, ${label}`,
    flipped && "changed",
    ...turn.flags,
    stored && "from the store",
    read && "was read",
  ];
  const summary = `${turn.agent}, round ${turn.round}: ${facts.filter(Boolean).join(", ")}`;
  return (
    <button
      type="button"
      className={`turn turn-${look}`}
      data-colour={look === "position" ? colour : undefined}
      data-flipped={flipped || undefined}
      data-read={read || undefined}
      data-kept={turn.flags.includes("locked") || turn.flags.includes("late") || undefined}
      aria-pressed={selected}
      aria-label={summary}
      title={summary}
      tabIndex={tabStop ? 0 : -1}
      onClick={() => onOpen(turn.id)}
    >
      {Icon && <Icon size={13} />}
      <span>{label}</span>
      {flipped && <Shuffle size={12} className="turn-flip" />}
      {Object.entries(FLAG_ICONS).map(
        ([flag, Flag]) => turn.flags.includes(flag) && <Flag key={flag} size={12} />,
      )}
      {stored && <Database size={11} />}
    </button>
  );
});
