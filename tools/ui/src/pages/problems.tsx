import { useDocument, useWorld } from "../data/hooks";
import type { Diagnostic } from "../data/types";
import { Await, Card, Empty, Findings } from "../parts/basics";

const order = ["Error", "Warning", "Info"];

export function ProblemsPage() {
  const loaded = useDocument<{ diagnostics?: Diagnostic[] }>("compile/diagnostics", useWorld().generation);
  return (
    <Card title="Problems">
      <Await loaded={loaded}>
        {({ diagnostics }) =>
          diagnostics ? (
            <Findings list={diagnostics.toSorted((a, b) => order.indexOf(a.severity) - order.indexOf(b.severity))} />
          ) : (
            <Empty>The compile found none.</Empty>
          )
        }
      </Await>
    </Card>
  );
}
