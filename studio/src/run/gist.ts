import {
  CircleCheck,
  CircleHelp,
  CircleX,
  Gavel,
  type LucideIcon,
  MessageSquareWarning,
  StickyNote,
  TriangleAlert,
  Wrench,
} from "lucide-react";
import type { Turn } from "../shared/types";
import { oneLine } from "./format";

type Gist = { look: string; Icon?: LucideIcon; label: string };

/** What a turn came to, in a few words. */
export function gist({ type, data, error, answer, flags, text, agent }: Turn): Gist {
  if (error) return { look: "error", Icon: TriangleAlert, label: "call failed" };
  const score = typeof data.score === "number" ? Number(data.score.toFixed(2)) : null;
  switch (type) {
    case "position":
      return answer === null
        ? { look: "unreadable", Icon: CircleHelp, label: "no answer" }
        : { look: "position", label: oneLine(answer, 80) };
    case "evidence":
      if (flags.includes("broken")) return { look: "error", Icon: Wrench, label: "tool broke" };
      return data.passed
        ? { look: "passed", Icon: CircleCheck, label: "passed" }
        : { look: "refuted", Icon: CircleX, label: "failed" };
    case "critique": {
      const label = agent === "person" ? "rejected" : String(data.severity ?? "critique");
      return { look: "critique", Icon: MessageSquareWarning, label };
    }
    case "verdict": {
      const ruling = data.answer ?? data.winner;
      let label = agent === "person" ? "approved" : "verdict";
      if (data.decided === false) label = "undecided";
      else if (ruling) label = `for ${oneLine(String(ruling), 60)}`;
      else if (score !== null) label = `score ${score}`;
      return { look: "verdict", Icon: Gavel, label };
    }
    case "note":
      return { look: "note", Icon: StickyNote, label: oneLine(text, 80) || "note" };
  }
}

export const FLAGS: Record<string, string> = {
  locked: "Locked: it kept its answer, and no call was made.",
  late: "Late: the quorum went on without it, so it kept its answer.",
  fallback: "Fallback: no usable ruling was given, so a default stands in.",
  truncated: "The reply was cut off at the token limit.",
  repaired: "The first reply could not be read, so it was asked again.",
};
