import type { Box } from "./scene";

/** Maps the scene to the canvas: a point is drawn at its place times the zoom, plus x and y. */
export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 0;
  height = 0;

  /** Shows all the boxes, but zooms out no further than a limit. */
  fit(boxes: Box[], limit = 0) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y, width, height } of boxes) {
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + width), Math.max(bottom, y + height)];
    }
    const margin = 56;
    const whole = Math.min(1.1, (this.width - margin) / (right - left), (this.height - margin) / (bottom - top));
    this.zoom = Math.max(whole, limit, 1e-4);
    this.centre((left + right) / 2, (top + bottom) / 2);
    return whole >= limit;
  }

  centre(x: number, y: number) {
    [this.x, this.y] = [this.width / 2 - x * this.zoom, this.height / 2 - y * this.zoom];
  }

  /** Brings a box into view, large enough to read. */
  reveal(box: Box) {
    const [left, top] = [box.x * this.zoom + this.x, box.y * this.zoom + this.y];
    const inside = left > 0 && top > 0 && left + box.width * this.zoom < this.width && top + box.height * this.zoom < this.height;
    if (inside && this.zoom >= 0.5) return;
    this.zoom = Math.max(this.zoom, 0.7);
    this.centre(box.x + box.width / 2, box.y + box.height / 2);
  }

  /** Keeps a point of the canvas where it is. */
  zoomBy(factor: number, x = this.width / 2, y = this.height / 2) {
    const by = Math.min(2.5, Math.max(1e-4, this.zoom * factor)) / this.zoom;
    [this.x, this.y, this.zoom] = [x - (x - this.x) * by, y - (y - this.y) * by, this.zoom * by];
  }

  sees = (box: Box) =>
    (box.x + box.width) * this.zoom + this.x > 0 &&
    (box.y + box.height) * this.zoom + this.y > 0 &&
    box.x * this.zoom + this.x < this.width &&
    box.y * this.zoom + this.y < this.height;

  boxAt(boxes: Box[], x: number, y: number): Box | undefined {
    const [across, down] = [(x - this.x) / this.zoom, (y - this.y) / this.zoom];
    return boxes.find((box) => across >= box.x && across <= box.x + box.width && down >= box.y && down <= box.y + box.height);
  }
}
