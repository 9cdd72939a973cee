import { Graph, layout } from "@dagrejs/dagre";
import { type Box, headHeight, rowHeight } from "./scene";

export const letterWidth = 7.3;
export const padding = 14;
const [gapAcross, gapDown] = [72, 18];

// Past these, dagre takes longer than a click may.
const [maxBoxes, maxLinks] = [150, 300];

/** Gives each box its size and place, with parents to the left. */
export function layOut(boxes: Box[]) {
  for (const box of boxes) {
    const letters = Math.max(14, box.name.length, ...box.rows.map((row) => row.length));
    box.width = Math.min(40, letters) * letterWidth + 2 * padding;
    box.height = headHeight + (box.rows.length && box.rows.length * rowHeight + 6);
  }
  const links = boxes.reduce((sum, box) => sum + box.parents.length, 0);
  (boxes.length <= maxBoxes && links <= maxLinks ? untangle : shelve)(boxes);
}

function untangle(boxes: Box[]) {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: gapAcross, nodesep: gapDown });
  const ids = new Map(boxes.map((box, i) => [box, String(i)]));
  for (const [box, id] of ids) graph.setNode(id, { width: box.width, height: box.height });
  for (const [box, id] of ids) {
    for (const parent of box.parents) graph.setEdge(ids.get(parent) as string, id, {});
  }
  layout(graph);
  for (const [box, id] of ids) {
    const { x, y } = graph.node(id);
    [box.x, box.y] = [x - box.width / 2, y - box.height / 2];
  }
}

function layers(boxes: Box[]): Box[][] {
  const waiting = new Map(boxes.map((box) => [box, box.parents.length]));
  const found: Box[][] = [];
  for (let layer = boxes.filter((box) => !box.parents.length); layer.length; ) {
    found.push(layer);
    layer = layer.flatMap((box) => box.children.filter((child) => waiting.set(child, (waiting.get(child) ?? 0) - 1).get(child) === 0));
  }
  return found;
}

/** Stacks each layer in as many columns as keep the whole in the shape of a screen, near its parents. It takes linear time. */
function shelve(boxes: Box[]) {
  const area = boxes.reduce((sum, box) => sum + (box.width + gapAcross) * (box.height + gapDown), 0);
  const tallest = Math.sqrt(area / 1.6);
  let x = 0;
  for (const layer of layers(boxes)) {
    for (const box of layer) box.y = box.parents.reduce((sum, parent) => sum + parent.y, 0) / (box.parents.length || 1);
    layer.sort((a, b) => a.y - b.y);
    const length = layer.reduce((sum, box) => sum + box.height + gapDown, 0);
    const columns = Math.ceil(length / tallest);
    const pitch = layer.reduce((widest, box) => Math.max(widest, box.width), 0) + gapDown;
    const bottoms = Array<number>(columns).fill(-length / columns / 2);
    layer.forEach((box, i) => {
      [box.x, box.y] = [x + (i % columns) * pitch, bottoms[i % columns] as number];
      bottoms[i % columns] = box.y + box.height + gapDown;
    });
    x += columns * pitch + gapAcross * (columns > 1 ? 4 : 1);
  }
}
