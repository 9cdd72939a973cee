import { useMemo } from "preact/hooks";
import { useWorld } from "../data/hooks";
import { count } from "../format";
import { Canvas } from "../graph/canvas";
import { modelScene } from "../graph/scene";
import { Empty, Notice } from "../parts/basics";
import { link, linkTo, type Place } from "../place";

export function GraphPage({ query }: Place) {
  const { project } = useWorld();
  const [name, steps] = [query.get("focus") ?? "", query.get("steps") ?? "2"];
  const focus = project.find(name);
  const scene = useMemo(() => modelScene(project, focus, Number(steps) || Infinity), [project, focus, steps]);
  if (name && !focus) return <Notice tone="bad">The project has nothing named {name}.</Notice>;
  if (!scene.boxes.length) return <Empty>The project has no models yet. Write one in models/.</Empty>;
  const kinds = Map.groupBy(scene.boxes, (box) => box.kind);
  return (
    <>
      <div class="toolbar">
        {focus && (
          <>
            <a href={link("graph")}>Whole graph</a>
            <span class="dim">/</span>
            <a class="name" href={linkTo(focus)}>
              {focus.name}
            </a>
            <span class="dim">Steps</span>
            <span class="switch">
              {["1", "2", "3", "all"].map((option) => (
                <a key={option} href={link("graph", "", { focus: name, steps: option })} aria-current={option === steps}>
                  {option}
                </a>
              ))}
            </span>
          </>
        )}
        {[...kinds].map(([kind, boxes]) => (
          <span key={kind} class={`key ${kind}`}>
            {count(boxes.length, kind)}
          </span>
        ))}
        <span class="hint">
          <kbd>←</kbd> <kbd>→</kbd> walk <kbd>Enter</kbd> open <kbd>F</kbd> focus
        </span>
      </div>
      <Canvas scene={scene} subject={`${name}/${steps}`} />
    </>
  );
}
