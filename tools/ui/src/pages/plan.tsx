import { useState } from "preact/hooks";
import { useDocument } from "../data/hooks";
import { post } from "../data/live";
import type { Plan, ReviewStatus, Step } from "../data/types";
import { count } from "../format";
import { Await, Badge, Card, Facts, ModelLink, Notice, State, Table, toneOf, usePage } from "../parts/basics";
import { Action, JobButton } from "../parts/jobs";
import { SQL } from "../parts/sql";
import type { Place } from "../place";

export function PlanPage({ subject }: Place) {
  const loaded = useDocument<Plan>(`plans/${encodeURIComponent(subject)}`, 0);
  return (
    <Await loaded={loaded}>
      {(plan) => (
        <>
          <Heading plan={plan} />
          <Card title="Schema changes">
            <Table
              heads={["Model", "Column", "Change", "Type"]}
              items={plan.steps.flatMap(({ model, schema_changes = [] }) => schema_changes.map((change) => ({ model, ...change })))}
              empty="No column of an existing table is known to change."
              row={({ model, column, kind, from, to }) => [
                <ModelLink name={model} />,
                <code>{column}</code>,
                <State of={kind} />,
                <code>{[from, to].filter(Boolean).join(" → ")}</code>,
              ]}
            />
          </Card>
          <Steps plan={plan} />
        </>
      )}
    </Await>
  );
}

function Heading({ plan }: { plan: Plan }) {
  const [approvals, setApprovals] = useState(0);
  const { value: review, error } = useDocument<ReviewStatus>(`review/${plan.plan_id}/status`, approvals);
  const approve = () => post(`review/${plan.plan_id}/approve`).then(() => setApprovals(approvals + 1));
  const held = review?.effect === "deny" || (review?.effect === "require_review" && !review.reviewed);
  return (
    <>
      <div class="heading">
        <h1 class="name">Plan {plan.plan_id.slice(0, 12)}</h1>
        {review?.reviewed && <Badge tone="good">approved</Badge>}
        <span class="spring" />
        {review && !review.reviewed && review.effect !== "deny" && <Action act={approve}>Approve</Action>}
        <JobButton kind="apply" primary disabled={!review || held} request={{ plan_id: plan.plan_id }}>
          Apply
        </JobButton>
      </div>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {held && (
        <Notice tone={toneOf(review.effect)}>
          {review.effect === "deny" ? "The policy denies this plan" : "This plan needs approval"}: {review.reason}
        </Notice>
      )}
      <Facts of={{ Kind: plan.plan_kind, Warehouse: plan.warehouse, Environment: plan.env, "Approved by": review?.approver?.email }} />
    </>
  );
}

function Steps({ plan }: { plan: Plan }) {
  const [shown, more] = usePage(plan.steps);
  const statements = Map.groupBy(plan.statements, (statement) => statement.target);
  return (
    <Card title="Steps" aside={<span class="dim">{count(plan.steps.length, "model")}</span>}>
      {shown.map((step) => (
        <StepSQL key={step.target} step={step} statements={statements.get(step.target) ?? []} startsOpen={plan.steps.length <= 5} />
      ))}
      {more}
    </Card>
  );
}

function StepSQL({ step, statements, startsOpen }: { step: Step; statements: Plan["statements"]; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="name">{step.target}</span> <Badge>{step.strategy}</Badge> {step.creates && <Badge tone="good">new</Badge>}{" "}
        <span class="dim">{step.reason}</span>
      </summary>
      {open && <SQL text={statements.map(({ sql }) => sql).join(";\n\n")} />}
    </details>
  );
}
