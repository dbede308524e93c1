/** The path of each wire. One that goes back, or would cross a node, takes a free lane round them. */
import type { GraphNode } from "./graph";
import { heightOf, type Point, type Positions, portY, WIDTH } from "./layout";

export interface Route {
  from: string;
  exit: string;
  to: string;
  path: string;
  middle: Point;
  loop: boolean;
}

const CLEAR = 22;

function rounded(points: Point[]): string {
  const towards = (from: Point, to: Point) => {
    const share = Math.min(0.5, 10 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const steps = points.map((at, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${at.x} ${at.y}`;
    return `L${towards(at, before)}Q${at.x} ${at.y} ${towards(at, after)}`;
  });
  return steps.join("");
}

export function routeWires(nodes: GraphNode[], positions: Positions): Route[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const boxes = nodes.flatMap((node) => {
    const at = positions[node.name];
    return at ? [{ x: at.x, top: at.y, bottom: at.y + heightOf(node) }] : [];
  });
  const leadsTo = (start: string, goal: string) => {
    const reached = new Set([start]);
    for (const name of reached)
      for (const next of Object.values(byName.get(name)?.exits ?? {})) if (next) reached.add(next);
    return reached.has(goal);
  };
  const lanes: { y: number; left: number; right: number }[] = [];

  return nodes.flatMap(({ name: from, exits }) =>
    Object.entries(exits).flatMap(([exit, to], index) => {
      const [source, target] = [positions[from], positions[to ?? ""]];
      if (!to || !source || !target) return [];
      const a = { x: source.x + WIDTH, y: source.y + portY(index) };
      const b = { x: target.x - 6, y: target.y + portY(0) };
      const back = b.x < a.x;
      const [out, into] = [a.x + CLEAR - 4 + index * 8, b.x - CLEAR];
      const [left, right] = [Math.min(out, into), Math.max(out, into)];
      const between = boxes.filter((box) => box.x < right && box.x + WIDTH > left);
      const blocked = (low: number, high: number) =>
        between.some((box) => box.top - 8 < high && box.bottom + 8 > low);
      if (!back && (into < out || !blocked(Math.min(a.y, b.y), Math.max(a.y, b.y)))) {
        const middle = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
        const path = `M${a.x} ${a.y}C${middle.x} ${a.y} ${middle.x - 6} ${b.y} ${b.x - 6} ${b.y}L${b.x} ${b.y}`;
        return [{ from, exit, to, path, middle, loop: false }];
      }
      // Branches go down, so a loop that goes over the top crosses none of them.
      const detour = (y: number) =>
        (back && y > Math.max(a.y, b.y) ? 160 : 0) +
        Math.abs(y - a.y) +
        Math.abs(y - b.y) +
        200 *
          lanes.filter((lane) => Math.abs(lane.y - y) < 9 && lane.left < right && lane.right > left).length;
      const [y = a.y] = between
        .flatMap(({ top, bottom }) => [bottom + CLEAR, top - CLEAR, bottom + CLEAR + 12, top - CLEAR - 12])
        .filter((lane) => !blocked(lane, lane))
        .sort((one, other) => detour(one) - detour(other));
      lanes.push({ y, left, right });
      const path = rounded([a, { x: out, y: a.y }, { x: out, y }, { x: into, y }, { x: into, y: b.y }, b]);
      const loop = back && b.y <= a.y + portY(2) * 2 && leadsTo(to, from);
      return [{ from, exit, to, path, middle: { x: (out + into) / 2, y }, loop }];
    }),
  );
}
