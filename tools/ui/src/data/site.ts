import type { Backend } from "./backend";
import type { ColumnName, Direction, Edge } from "./types";

// A site holds each document in a script element whose id is its path, so only those that are opened get parsed.
export const isSite = document.getElementById("dag/outline") !== null;

function read<T>(path: string): T {
  const text = document.getElementById(decodeURIComponent(path))?.textContent;
  if (!text) throw new Error("This site has no such page.");
  return JSON.parse(text);
}

const key = ({ model, column }: ColumnName) => JSON.stringify([model, column.toLowerCase()]);

let lineage: (Record<Direction, Map<string, Edge[]>> & { partial: Set<string> }) | undefined;

function indexLineage() {
  const stored = read<{ edges: [string, string, string, string, string][]; partial: string[] }>("lineage");
  const edges = stored.edges.map(([from, fromColumn, to, toColumn, transform]) => ({
    source: { model: from, column: fromColumn },
    target: { model: to, column: toColumn },
    transform,
  }));
  return {
    upstream: Map.groupBy(edges, (edge) => key(edge.target)),
    downstream: Map.groupBy(edges, (edge) => key(edge.source)),
    partial: new Set(stored.partial),
  };
}

export const site: Backend = {
  get: async (path) => read(path),
  async trace(start, direction) {
    lineage ??= indexLineage();
    const trace: Edge[] = [];
    const reached = new Map([[key(start), start]]);
    let partial = false;
    for (const [at, { model }] of reached) {
      partial ||= lineage.partial.has(model);
      for (const edge of lineage[direction].get(at) ?? []) {
        const next = direction === "upstream" ? edge.source : edge.target;
        trace.push(edge);
        reached.set(key(next), next);
      }
    }
    return { trace, partial };
  },
};
