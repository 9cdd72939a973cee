import { useDocument, useJobVersion, useWorld } from "../data/hooks";
import type { Job, PastRun } from "../data/types";
import { duration, moment } from "../format";
import { Await, Card, State, Table, toneOf } from "../parts/basics";
import { JobButton, JobProgress } from "../parts/jobs";
import { link } from "../place";

export function RunsPage() {
  const loaded = useDocument<{ runs: PastRun[] }>("runs?limit=50&brief=true", useJobVersion());
  const { jobs } = useWorld();
  return (
    <>
      <div class="heading">
        <h1>Runs</h1>
        <span class="spring" />
        <JobButton kind="run" primary>
          Run the project
        </JobButton>
      </div>
      <Card title="History">
        <Await loaded={loaded}>{({ runs }) => <History runs={runs} />}</Await>
      </Card>
      {jobs.length > 0 && (
        <Card title="Jobs">
          <Table heads={["Submitted", "Command", "State", "Outcome"]} items={jobs} empty="" row={jobRow} />
        </Card>
      )}
    </>
  );
}

function History({ runs }: { runs: PastRun[] }) {
  const longest = Math.max(1, ...runs.map((run) => run.duration_ms));
  return (
    <Table
      heads={["Started", "Status", "Trigger", "Models", "Took"]}
      items={runs}
      empty="The project has had no run."
      row={(run) => [
        <a href={link("runs", run.run_id)}>{moment(run.started_at)}</a>,
        <State of={run.status} />,
        run.trigger,
        run.models_executed,
        <>
          <span class={`bar ${toneOf(run.status)}`} style={{ width: `${(160 * run.duration_ms) / longest}px` }} />{" "}
          {duration(run.duration_ms)}
        </>,
      ]}
    />
  );
}

function jobRow(job: Job) {
  const address = job.run_id ? link("runs", job.run_id) : job.plan_id && link("plans", job.plan_id);
  return [
    address ? <a href={address}>{moment(job.submitted_at)}</a> : moment(job.submitted_at),
    <code>{job.kind}</code>,
    <State of={job.cancelled ? "cancelled" : job.state} />,
    job.state === "running" ? <JobProgress job={job} /> : job.error,
  ];
}
