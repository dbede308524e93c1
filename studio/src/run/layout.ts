import type { Turn } from "../shared/types";

export const COLOURS = 8;

export interface Placed {
  turn: Turn;
  open: boolean;
  /** Its author's position before this one had another answer. */
  flipped: boolean;
}

export interface Layout {
  columns: { round: number; nodes: string[] }[];
  rows: { agent: string; model: string; cells: Placed[][] }[];
}

const inGraphOrder = (a: Turn, b: Turn) => a.step - b.step || a.index - b.index;

/** Agents by rounds, in the order of the graph, whatever order the turns ended in. */
export function layOut(ended: Turn[], open: Turn[]): Layout {
  const done = new Set(ended.map((turn) => turn.id));
  const turns = [...ended, ...open.filter((turn) => !done.has(turn.id))].sort(inGraphOrder);
  const rounds = [...new Set(turns.map((turn) => turn.round))].sort((a, b) => a - b);
  const columns = rounds.map((round) => ({
    round,
    nodes: [...new Set(turns.filter((turn) => turn.round === round).map((turn) => turn.node))],
  }));
  const rows = new Map<string, Layout["rows"][number]>();
  const held = new Map<string, number>();
  for (const turn of turns) {
    const row = rows.get(turn.agent) ?? { agent: turn.agent, model: turn.model, cells: rounds.map(() => []) };
    rows.set(turn.agent, row);
    let flipped = false;
    if (turn.type === "position" && done.has(turn.id) && turn.group !== null) {
      const seat = `${turn.panel}/${turn.seat}`;
      flipped = (held.get(seat) ?? turn.group) !== turn.group;
      held.set(seat, turn.group);
    }
    row.cells[rounds.indexOf(turn.round)]?.push({ turn, open: !done.has(turn.id), flipped });
  }
  return { columns, rows: [...rows.values()] };
}

/**
 * For each run, the colour of each answer group. Groups are numbered within a run, so runs that stand side
 * by side are matched by the answer's text. Answers past the last colour get none, rather than another's.
 */
export function colourGroups(runs: Turn[][]): Map<number, number>[] {
  const byAnswer = new Map<string | null, number>();
  let used = 0;
  return runs.map((turns) => {
    const colours = new Map<number, number>();
    for (const { group, answer } of turns) {
      if (group === null) continue;
      const colour = colours.get(group) ?? byAnswer.get(answer) ?? used++;
      byAnswer.set(answer, colour);
      colours.set(group, colour);
    }
    return new Map([...colours].filter(([, colour]) => colour < COLOURS));
  });
}
