import { around, type Node, type Project } from "../data/project";
import type { ColumnName, Edge, Kind } from "../data/types";
import { link, linkTo } from "../place";
import { layOut } from "./layout";

export const headHeight = 44;
export const rowHeight = 20;

/** A model, a source or an exposure on the canvas. Its x and y are those of its top left corner. */
export interface Box {
  name: string;
  kind: Kind;
  caption: string;
  trouble?: "bad" | "warn";
  /** The columns that a lineage passes through. */
  rows: string[];
  address: string;
  parents: Box[];
  children: Box[];
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A row of -1 stands for the box itself. */
export interface Wire {
  from: Box;
  to: Box;
  fromRow: number;
  toRow: number;
}

export interface Scene {
  boxes: Box[];
  wires: Wire[];
  /** What the scene is about, if it is about one box. */
  centre?: Box;
  centreRow?: number;
}

function newBox({ name, kind, strategy, errors, warnings }: Omit<Node, "parents" | "children">): Box {
  const caption = strategy?.replaceAll("_", " ") ?? kind;
  const trouble = errors ? "bad" : warnings ? "warn" : undefined;
  return {
    name,
    kind,
    caption,
    trouble,
    rows: [],
    address: linkTo({ name, kind }),
    parents: [],
    children: [],
    x: 0,
    y: 0,
    width: 0,
    height: 0,
  };
}

function assemble(scene: Scene): Scene {
  for (const [to, wires] of Map.groupBy(scene.wires, (wire) => wire.to)) {
    to.parents = [...new Set(wires.map((wire) => wire.from))].filter((from) => from !== to);
    for (const from of to.parents) from.children.push(to);
  }
  layOut(scene.boxes);
  return scene;
}

/** Shows the whole project, or what is within some steps of one node. */
export function modelScene(project: Project, focus?: Node, steps?: number): Scene {
  const boxes = new Map([...(focus ? around(focus, steps) : project.nodes)].map((node) => [node, newBox(node)]));
  const wires: Wire[] = [];
  for (const [node, to] of boxes) {
    for (const parent of node.parents) {
      const from = boxes.get(parent);
      if (from) wires.push({ from, to, fromRow: -1, toRow: -1 });
    }
  }
  return assemble({ boxes: [...boxes.values()], wires, centre: focus && boxes.get(focus) });
}

/** Shows the columns that feed one, and those that it feeds. */
export function columnScene(project: Project, start: ColumnName, edges: Edge[]): Scene {
  const boxes = new Map<string, Box>();
  const place = ({ model, column }: ColumnName): [Box, number] => {
    const box = boxes.get(model) ?? {
      ...newBox(project.find(model) ?? { name: model, kind: "source" }),
      address: link("models", model, { column }),
    };
    boxes.set(model, box);
    return [box, box.rows.includes(column) ? box.rows.indexOf(column) : box.rows.push(column) - 1];
  };
  const [centre, centreRow] = place(start);
  const wires = edges.map(({ source, target }) => {
    const [[from, fromRow], [to, toRow]] = [place(source), place(target)];
    return { from, to, fromRow, toRow };
  });
  return assemble({ boxes: [...boxes.values()], wires, centre, centreRow });
}
