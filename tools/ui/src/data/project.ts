import type { Kind, Outline, OutlineNode } from "./types";

export interface Node extends Omit<OutlineNode, "parents"> {
  parents: Node[];
  children: Node[];
}

/** The outline, with its nodes linked both ways. */
export class Project {
  readonly nodes: Node[];
  private readonly byName = new Map<string, Node>();

  constructor(readonly outline: Outline) {
    this.nodes = outline.nodes.map((node) => ({ ...node, parents: [], children: [] }));
    this.nodes.forEach((node, i) => {
      this.byName.set(`${node.kind}:${node.name}`, node);
      for (const index of outline.nodes[i]?.parents ?? []) {
        const parent = this.nodes[index] as Node;
        node.parents.push(parent);
        parent.children.push(node);
      }
    });
  }

  find(name: string, kinds: Kind[] = ["model", "source", "exposure"]): Node | undefined {
    return kinds.map((kind) => this.byName.get(`${kind}:${name}`)).find(Boolean);
  }
}

/** Returns a node with all that is at most some steps before it or after it. */
export function around<T extends { parents: T[]; children: T[] }>(start: T, steps = Infinity): Set<T> {
  const all = new Set([start]);
  for (const way of ["parents", "children"] as const) {
    const reached = new Map([[start, 0]]);
    for (const [node, distance] of reached) {
      all.add(node);
      for (const next of distance < steps ? node[way] : []) {
        if (!reached.has(next)) reached.set(next, distance + 1);
      }
    }
  }
  return all;
}
