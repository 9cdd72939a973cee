import { useDocument, useJobVersion } from "../data/hooks";
import type { Decision } from "../data/types";
import { moment } from "../format";
import { Await, Card, ModelLink, State, Table } from "../parts/basics";
import { PlanLink } from "./plans";

export function AuditPage() {
  const loaded = useDocument<{ decisions: Decision[] }>("audit", useJobVersion());
  return (
    <Card title="Policy decisions">
      <Await loaded={loaded}>
        {({ decisions }) => (
          <Table
            heads={["When", "Effect", "Who", "Model", "Plan", "Why"]}
            items={decisions.toReversed()}
            empty="The ledger is empty. It fills once rocky.toml has a [policy]."
            row={(entry) => [
              moment(entry.timestamp),
              <State of={entry.effect} />,
              entry.principal,
              <ModelLink name={entry.model} />,
              <PlanLink id={entry.plan_id} />,
              entry.reason,
            ]}
          />
        )}
      </Await>
    </Card>
  );
}
