import { useMemo, useState } from "preact/hooks";
import { useWorld } from "../data/hooks";
import { count } from "../format";
import { Badge, Card, Table } from "../parts/basics";
import { linkTo } from "../place";

export function ModelsPage() {
  const { project } = useWorld();
  const [typed, setTyped] = useState("");
  const sorted = useMemo(() => project.nodes.toSorted((a, b) => (a.name < b.name ? -1 : 1)), [project]);
  const words = typed.toLowerCase().split(" ");
  const nodes = sorted.filter((node) => words.every((word) => `${node.name} ${node.strategy ?? node.kind}`.toLowerCase().includes(word)));
  const filter = (
    <input aria-label="Filter" placeholder="Filter by name or strategy" onInput={(event) => setTyped(event.currentTarget.value)} />
  );
  return (
    <Card title="Models, sources and exposures" aside={filter}>
      <Table
        heads={["Name", "Built as", "Reads", "Read by", "Problems"]}
        items={nodes}
        empty="Nothing matches."
        row={(node) => [
          <a class="name" href={linkTo(node)}>
            {node.name}
          </a>,
          <span class={`key ${node.kind}`}>{node.strategy ?? node.kind}</span>,
          node.parents.length,
          node.children.length,
          <>
            {node.errors && <Badge tone="bad">{count(node.errors, "error")}</Badge>}{" "}
            {node.warnings && <Badge tone="warn">{count(node.warnings, "warning")}</Badge>}
          </>,
        ]}
      />
    </Card>
  );
}
