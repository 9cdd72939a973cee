import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { around } from "../data/project";
import { count } from "../format";
import { go, link } from "../place";
import { Camera } from "./camera";
import { paint, readPalette } from "./paint";
import type { Box, Scene } from "./scene";

interface Props {
  scene: Scene;
  /** The view is fitted again when this changes, and kept where only the scene does. */
  subject: string;
  /** Leaves the bare wheel to a page that scrolls. */
  inline?: boolean;
}

const nearest = (from: Box, boxes: Box[]) =>
  boxes.toSorted((a, b) => Math.hypot(a.x - from.x, a.y - from.y) - Math.hypot(b.x - from.x, b.y - from.y))[0];

function neighbour(scene: Scene, from: Box, key: string): Box | undefined {
  const inLine = (sign: number) =>
    scene.boxes.filter((box) => Math.sign(box.y - from.y) === sign && Math.abs(box.x - from.x) < from.width / 2);
  const ways: Record<string, () => Box[]> = {
    ArrowLeft: () => from.parents,
    ArrowRight: () => from.children,
    ArrowUp: () => inLine(-1),
    ArrowDown: () => inLine(1),
  };
  return nearest(from, ways[key]?.() ?? []);
}

/** A scene that the pointer and the keyboard can pan, zoom and walk. */
export function Canvas({ scene, subject, inline }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const camera = useMemo(() => new Camera(), []);
  const drag = useRef({ held: false, distance: 0 });
  const [chosenAddress, setChosenAddress] = useState<string>();
  const light = useMemo(() => {
    const chosen = scene.boxes.find((box) => box.address === chosenAddress);
    return chosen && { chosen, lit: around(chosen) };
  }, [scene, chosenAddress]);

  const draw = useRef(() => {});
  const frame = useRef(0);
  draw.current = () => {
    const pen = canvas.current?.getContext("2d");
    if (pen) paint(pen, scene, camera, readPalette(pen.canvas), light);
    frame.current = 0;
  };
  const repaint = () => {
    frame.current ||= requestAnimationFrame(() => draw.current());
  };
  const move = (change: () => unknown) => () => {
    change();
    repaint();
  };
  const measure = move(() => {
    const element = canvas.current;
    if (!element) return;
    [camera.width, camera.height] = [element.clientWidth, element.clientHeight];
    [element.width, element.height] = [camera.width * devicePixelRatio, camera.height * devicePixelRatio];
  });

  useLayoutEffect(() => {
    measure();
    setChosenAddress(undefined);
    const { centre } = scene;
    if (!camera.fit(scene.boxes, centre ? 0.55 : 0) && centre) camera.centre(centre.x + centre.width / 2, centre.y + centre.height / 2);
    if (!inline && document.activeElement === document.body) canvas.current?.focus();
  }, [subject]);
  useLayoutEffect(repaint, [scene, light]);
  useEffect(() => {
    const ended = new AbortController();
    addEventListener("theme", repaint, ended);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint, ended);
    const resized = new ResizeObserver(measure);
    resized.observe(canvas.current as Element);
    ended.signal.onabort = () => resized.disconnect();
    return () => ended.abort();
  }, []);

  const [zoomIn, zoomOut, fit] = [move(() => camera.zoomBy(1.4)), move(() => camera.zoomBy(1 / 1.4)), move(() => camera.fit(scene.boxes))];
  const under = (event: MouseEvent) => camera.boxAt(scene.boxes, event.offsetX, event.offsetY);
  const chosen = light?.chosen;
  const focusAddress = chosen && link("graph", "", { focus: chosen.name });
  const press = (event: KeyboardEvent) => {
    const walk = () => {
      const next = chosen ? neighbour(scene, chosen, event.key) : (scene.centre ?? scene.boxes.find(camera.sees) ?? scene.boxes[0]);
      if (!next) return;
      camera.reveal(next);
      setChosenAddress(next.address);
    };
    const keys: Record<string, () => unknown> = {
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      0: fit,
      Enter: () => chosen && go(chosen.address),
      f: () => focusAddress && go(focusAddress),
      Escape: () => setChosenAddress(undefined),
    };
    const act = event.key.startsWith("Arrow") ? walk : keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };

  return (
    <div class={`canvas ${inline ? "inline" : ""}`}>
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={`A graph of ${count(scene.boxes.length, "node")}. Arrows walk it, Enter opens a node, and F focuses on it.`}
        onKeyDown={press}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { held: true, distance: 0 };
        }}
        onPointerMove={(event) => {
          event.currentTarget.style.cursor = drag.current.held ? "grabbing" : under(event) ? "pointer" : "grab";
          if (!drag.current.held) return;
          drag.current.distance += Math.hypot(event.movementX, event.movementY);
          [camera.x, camera.y] = [camera.x + event.movementX, camera.y + event.movementY];
          repaint();
        }}
        onLostPointerCapture={() => {
          drag.current.held = false;
        }}
        onClick={(event) => drag.current.distance < 4 && setChosenAddress(under(event)?.address)}
        onDblClick={(event) => go(under(event)?.address ?? location.hash)}
        onWheel={(event) => {
          if (inline && !event.ctrlKey && !event.metaKey) return;
          event.preventDefault();
          camera.zoomBy(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
          repaint();
        }}
      />
      <div class="zoom">
        <button type="button" aria-label="Zoom in" onClick={zoomIn}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={zoomOut}>
          −
        </button>
        <button type="button" onClick={fit}>
          Fit
        </button>
      </div>
      <div class="chosen" aria-live="polite">
        {light && (
          <>
            <a class="name" href={light.chosen.address}>
              {light.chosen.name}
            </a>
            <span class="dim">linked to {count(light.lit.size - 1, "other")}</span>
            <a href={focusAddress}>Focus</a>
          </>
        )}
      </div>
    </div>
  );
}
