import { useMemo } from "preact/hooks";
import { backend } from "../data/backend";
import { useLoad, useWorld } from "../data/hooks";
import type { ColumnName, Kind } from "../data/types";
import { count } from "../format";
import { Canvas } from "../graph/canvas";
import { columnScene, modelScene } from "../graph/scene";
import { link } from "../place";
import { Await, Badge, Card, ModelLink, Table } from "./basics";

export function Neighbours({ name, kind }: { name: string; kind: Kind }) {
  const { project } = useWorld();
  const node = project.find(name, [kind]);
  const scene = useMemo(() => node && modelScene(project, node, 1), [project, node]);
  return (
    <Card title="Lineage" aside={<a href={link("graph", "", { focus: name })}>Open in the graph</a>}>
      {scene && <Canvas inline scene={scene} subject={name} />}
    </Card>
  );
}

export function ColumnLineage({ start }: { start: ColumnName }) {
  const { project, generation } = useWorld();
  const subject = `${start.model}.${start.column}`;
  const loaded = useLoad(subject, generation, async () => {
    const [up, down] = await Promise.all([backend.trace(start, "upstream"), backend.trace(start, "downstream")]);
    const edges = [...up.trace.toReversed(), ...down.trace];
    return { edges, partial: up.partial || down.partial, scene: columnScene(project, start, edges) };
  });
  const aside = (
    <>
      {loaded.value?.partial && <Badge tone="warn">partly unknown</Badge>}
      <a href={link("models", start.model)}>Back to models</a>
    </>
  );
  return (
    <Card title={`Lineage of ${start.column}`} aside={aside}>
      <Await loaded={loaded}>
        {({ scene, edges }) => (
          <>
            <Canvas inline scene={scene} subject={subject} />
            <details>
              <summary>{count(edges.length, "step")}</summary>
              <Table
                heads={["From", "To", "How"]}
                items={edges}
                empty="It comes from no other column, and feeds none."
                row={({ source, target, transform }) => [
                  <ModelLink name={source.model} column={source.column} />,
                  <ModelLink name={target.model} column={target.column} />,
                  transform,
                ]}
              />
            </details>
          </>
        )}
      </Await>
    </Card>
  );
}
