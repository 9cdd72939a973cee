import type { Camera } from "./camera";
import { letterWidth, padding } from "./layout";
import { type Box, headHeight, rowHeight, type Scene, type Wire } from "./scene";

const roles = ["surface", "line", "wire", "text", "dim", "accent", "model", "source", "exposure", "bad", "warn"] as const;

export type Palette = Record<(typeof roles)[number], string>;

/** Reads the theme's colours, which only an element can resolve. */
export function readPalette(element: HTMLElement): Palette {
  const resolve = (role: string) => {
    element.style.color = `var(--${role})`;
    return [role, getComputedStyle(element).color];
  };
  return Object.fromEntries(roles.map(resolve));
}

/** The chosen box, with all that is before it and after it. */
export interface Light {
  chosen: Box;
  lit: Set<Box>;
}

// More wires than these hide the boxes, and slow the frame.
const maxWires = 1500;
const readableZoom = 0.3;

export function paint(pen: CanvasRenderingContext2D, scene: Scene, camera: Camera, colours: Palette, light?: Light) {
  const scale = pen.canvas.width / camera.width;
  pen.reset();
  pen.setTransform(scale * camera.zoom, 0, 0, scale * camera.zoom, scale * camera.x, scale * camera.y);
  const seen = new Set(scene.boxes.filter(camera.sees));
  const few = scene.wires.length <= maxWires;
  const wires = scene.wires.filter(
    ({ from, to }) => few || (seen.has(from) && seen.has(to)) || from === light?.chosen || to === light?.chosen,
  );
  const stroke = (some: Wire[], colour: string, width: number, alpha: number) => {
    [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [colour, Math.max(width, 0.6 / camera.zoom), alpha];
    for (const wire of some) strokeWire(pen, wire);
  };
  const isColumns = scene.centreRow !== undefined;
  if (wires.length <= maxWires) stroke(wires, isColumns ? colours.accent : colours.wire, 1.3, light ? 0.25 : few ? 0.9 : 0.4);
  if (light) {
    const lit = wires.filter(({ from, to }) => light.lit.has(from) && light.lit.has(to));
    stroke(
      lit.length <= maxWires ? lit : lit.filter(({ from, to }) => from === light.chosen || to === light.chosen),
      colours.accent,
      1.8,
      0.9,
    );
  }
  for (const box of seen) {
    const marked = box === (light?.chosen ?? scene.centre);
    pen.globalAlpha = !light || light.lit.has(box) ? 1 : 0.25;
    if (camera.zoom >= readableZoom) {
      drawBox(pen, box, colours, marked, box === scene.centre ? scene.centreRow : undefined);
    } else {
      pen.fillStyle = marked ? colours.accent : colours[box.trouble ?? box.kind];
      pen.fillRect(box.x, box.y, box.width, box.height);
    }
  }
}

const middleOf = (box: Box, row: number) => box.y + (row < 0 ? headHeight / 2 : headHeight + (row + 0.5) * rowHeight);

function strokeWire(pen: CanvasRenderingContext2D, { from, to, fromRow, toRow }: Wire) {
  const [x1, y1, x2, y2] = [from.x + from.width, middleOf(from, fromRow), to.x, middleOf(to, toRow)];
  const pull = Math.max(30, (x2 - x1) / 2);
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.bezierCurveTo(x1 + pull, y1, x2 - pull, y2, x2, y2);
  pen.stroke();
}

const mono = "ui-monospace, SFMono-Regular, Menlo, Consolas, monospace";

function drawBox(pen: CanvasRenderingContext2D, box: Box, colours: Palette, marked: boolean, markedRow?: number) {
  const { x, y, width, height } = box;
  const write = (text: string, down: number, font: string, colour: string, indent = 0) => {
    const room = Math.round((width - 2 * padding) / letterWidth);
    [pen.font, pen.fillStyle, pen.textBaseline] = [font, colour, "middle"];
    pen.fillText(text.length > room ? `${text.slice(0, room - 1)}…` : text, x + padding + indent, down, width - 2 * padding);
  };
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [
    colours.surface,
    marked ? colours.accent : colours[box.trouble ?? "line"],
    marked ? 2 : 1.2,
  ];
  pen.beginPath();
  pen.roundRect(x, y, width, height, 7);
  pen.fill();
  pen.stroke();
  pen.fillStyle = colours[box.kind];
  pen.fillRect(x + padding, y + 27.5, 7, 7);
  write(box.name, y + 15, `600 12px ${mono}`, colours.text);
  write(box.caption, y + 31.5, "11px system-ui, sans-serif", colours.dim, 12);
  box.rows.forEach((row, i) => {
    write(row, middleOf(box, i), `${i === markedRow ? 700 : 400} 12px ${mono}`, colours.accent);
  });
}
