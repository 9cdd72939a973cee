import { useDocument, useJobVersion } from "../data/hooks";
import type { Decision } from "../data/types";
import { moment } from "../format";
import { Await, Card, ModelLink, Table } from "../parts/basics";
import { JobButton } from "../parts/jobs";
import { link } from "../place";

export const PlanLink = ({ id }: { id: string }) => (
  <a class="name" href={link("plans", id)}>
    {id.slice(0, 12)}
  </a>
);

export function PlansPage() {
  const version = useJobVersion();
  const plans = useDocument<{ plans: { plan_id: string; made_at: string }[] }>("plans", version);
  const queue = useDocument<{ pending: Decision[] }>("review/queue", version);
  return (
    <>
      <div class="heading">
        <h1>Plans</h1>
        <span class="spring" />
        <JobButton kind="plan" primary>
          Plan the project
        </JobButton>
      </div>
      <Card title="Waiting for review">
        <Await loaded={queue}>
          {({ pending }) => (
            <Table
              heads={["Plan", "Model", "Asked by", "Why"]}
              items={pending}
              empty="No plan is."
              row={(entry) => [<PlanLink id={entry.plan_id} />, <ModelLink name={entry.model} />, entry.principal, entry.reason]}
            />
          )}
        </Await>
      </Card>
      <Card title="Stored plans">
        <Await loaded={plans}>
          {({ plans }) => (
            <Table
              heads={["Plan", "Made"]}
              items={plans}
              empty="There are none."
              row={(plan) => [<PlanLink id={plan.plan_id} />, moment(plan.made_at)]}
            />
          )}
        </Await>
      </Card>
    </>
  );
}
