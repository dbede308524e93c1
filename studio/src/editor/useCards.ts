/** The graph as React Flow's nodes and edges, and its changes to them as edits. */
import type { OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { commit, kinds, openSheet, select, useDrafts } from "./drafts";
import { heightOf, place, WIDTH } from "./layout";
import { summarise } from "./looks";
import type { Card } from "./NodeCard";
import { routeWires } from "./routes";
import type { WireEdge } from "./Wire";
import { same } from "./yamlEdit";

const positionsOf = (cards: Card[]) => Object.fromEntries(cards.map((card) => [card.id, card.position]));

/** React Flow draws again only what is a new object. */
const reuse = <T>(old: T | undefined, fresh: T) =>
  old && JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh;

export function useCards() {
  const graph = useDrafts((state) => state.graph);
  const selected = useDrafts((state) => state.selected);
  const pins = useDrafts((state) => openSheet(state)?.pins ?? null);
  const positions = useMemo(() => place(graph, pins), [graph, pins]);
  const [cards, setCards] = useState<Card[]>([]);
  const [chosenWires, setChosenWires] = useState<string[]>([]);
  const latest = useRef({ cards, wires: [] as WireEdge[] });

  useLayoutEffect(() => {
    const before = new Map(latest.current.cards.map((card) => [card.id, card]));
    latest.current.cards = graph.nodes.map((node) => {
      const old = before.get(node.name);
      const kind = kinds().find(({ name }) => name === node.kind);
      const data = { node, summary: summarise(node, kind, graph.params), start: node.name === graph.start };
      return reuse<Card>(old, {
        ...old,
        id: node.name,
        type: "card",
        ariaLabel: `${node.name}, a ${node.kind} node`,
        width: WIDTH,
        height: heightOf(node),
        position: (old?.dragging ? old.position : positions[node.name]) ?? { x: 0, y: 0 },
        selected: selected.includes(node.name),
        data: reuse(old?.data, data),
      });
    });
    setCards(latest.current.cards);
  }, [graph, positions, selected]);

  const wires = useMemo(() => {
    const before = new Map(latest.current.wires.map((wire) => [wire.id, wire]));
    const nodes = cards.map((card) => card.data.node);
    latest.current.wires = routeWires(nodes, positionsOf(cards)).map((route) => {
      const id = `${route.from}:${route.exit}`;
      return reuse<WireEdge>(before.get(id), {
        id,
        type: "wire",
        source: route.from,
        sourceHandle: route.exit,
        target: route.to,
        ariaLabel: `${route.from}, ${route.exit}, to ${route.to}`,
        selected: chosenWires.includes(id),
        data: { route },
      });
    });
    return latest.current.wires;
  }, [cards, chosenWires]);

  const chosen = (items: (Card | WireEdge)[]) => items.filter((item) => item.selected).map(({ id }) => id);

  const onNodesChange: OnNodesChange<Card> = (changes) => {
    const before = latest.current.cards;
    const after = changes.applyTo(before);
    latest.current.cards = after;
    setCards(after);
    if (!same(chosen(after), chosen(before))) select(chosen(after));
    if (after.some((card) => card.dragging)) return;
    if (before.some((card) => card.dragging) || !same(positionsOf(after), positionsOf(before)))
      commit({ pins: positionsOf(after) });
  };
  const onEdgesChange: OnEdgesChange<WireEdge> = (changes) =>
    setChosenWires(chosen(changes.applyTo(latest.current.wires)));

  return { cards, wires, positions, automatic: !pins, onNodesChange, onEdgesChange };
}
