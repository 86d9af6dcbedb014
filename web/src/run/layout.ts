// Where the boxes and wires of a diagram go.
import dagre from "@dagrejs/dagre";
import type { Diagram, Rect } from "../api";

export const LINE = 15;

/** `lines` says how many values a box shows. Each of `wires` is an SVG path. */
export function layOut(diagram: Diagram, lines: (box: Diagram["boxes"][number]) => number) {
  const graph = new dagre.graphlib.Graph({ compound: true });
  graph.setGraph({
    rankdir: "LR",
    nodesep: 14,
    ranksep: 22,
    edgesep: 14,
    marginx: 16,
    marginy: 24,
  });
  const nodes = [...new Set(diagram.boxes.flatMap(({ node }) => (node === null ? [] : [node])))];
  nodes.forEach((_, n) => graph.setNode(`node ${n}`, {}));
  for (const box of diagram.boxes) {
    graph.setNode(`${box.id}`, { width: 124, height: 38 + LINE * lines(box) });
    if (box.node !== null) graph.setParent(`${box.id}`, `node ${nodes.indexOf(box.node)}`);
  }
  for (const [from, to] of diagram.wires) graph.setEdge(`${from}`, `${to}`, {});
  dagre.layout(graph);
  const rect = (name: string): Rect => {
    const { x, y, width, height } = graph.node(name);
    return [x - width / 2, y - height / 2, width, height];
  };
  return {
    width: graph.graph().width ?? 1,
    height: graph.graph().height ?? 1,
    boxes: diagram.boxes.map(({ id }) => rect(`${id}`)),
    nodes: nodes.map((name, n) => ({ name, rect: rect(`node ${n}`) })),
    wires: diagram.wires.map(([from, to]) => smooth(graph.edge(`${from}`, `${to}`).points)),
  };
}

function smooth([first, ...rest]: { x: number; y: number }[]): string {
  const bends = rest.map(({ x, y }, n) => {
    const next = rest[n + 1];
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}`;
}
