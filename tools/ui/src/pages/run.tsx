import { useEffect, useState } from "preact/hooks";
import { useDocument, useJobVersion, useWorld } from "../data/hooks";
import type { RunTrace } from "../data/types";
import { count, duration, moment } from "../format";
import { Await, Card, Facts, ModelLink, Notice, State, Table, toneOf } from "../parts/basics";
import { JobProgress } from "../parts/jobs";
import { link, type Place } from "../place";

export function RunPage({ subject }: Place) {
  const [polls, setPolls] = useState(0);
  const loaded = useDocument<RunTrace>(`runs/${encodeURIComponent(subject)}`, `${useJobVersion()}${polls}`);
  const job = useWorld().jobs.find((job) => job.run_id === subject);
  useEffect(() => {
    if (loaded.value?.status !== "Running") return;
    const timer = setTimeout(() => setPolls(polls + 1), 1000); // the run may not be one of this server's jobs
    return () => clearTimeout(timer);
  }, [loaded.value]);
  return (
    <Await loaded={loaded}>
      {(run) => {
        const failed = run.models.filter((model) => model.error);
        return (
          <>
            <div class="heading">
              <h1 class="name">{run.run_id}</h1>
              <State of={run.status} />
            </div>
            <Facts of={{ Started: moment(run.started_at), Took: duration(run.run_duration_ms), Trigger: run.trigger }} />
            {job?.state === "running" && <JobProgress job={job} />}
            {job?.error && !failed.length && <Notice tone="bad">{job.error}</Notice>}
            {failed.length > 0 && (
              <Card title="Errors">
                <Table
                  heads={["Model", "Error"]}
                  items={failed}
                  empty=""
                  row={(model) => [<ModelLink name={model.model_name} />, <samp>{model.error}</samp>]}
                />
              </Card>
            )}
            <Timeline run={run} />
            <Card title="Models, the slowest first">
              <Table
                heads={["Model", "Status", "Rows", "Took"]}
                items={run.models.toSorted((a, b) => b.duration_ms - a.duration_ms)}
                empty="None has ended."
                row={(model) => [
                  <ModelLink name={model.model_name} />,
                  <State of={model.status} />,
                  model.rows_affected.toLocaleString("en"),
                  duration(model.duration_ms),
                ]}
              />
            </Card>
          </>
        );
      }}
    </Await>
  );
}

function Timeline({ run }: { run: RunTrace }) {
  const length = run.models.reduce((end, model) => Math.max(end, model.start_offset_ms + model.duration_ms), 1);
  const share = (ms: number) => `${(100 * ms) / length}%`;
  const lanes = [...Map.groupBy(run.models, (model) => model.lane).values()];
  return (
    <Card title="Timeline" aside={<span class="dim">{count(run.lane_count, "model")} at most at once</span>}>
      <div class="timeline">
        {lanes.map((models, lane) => (
          <div class="lane" key={lane}>
            {models.map(({ model_name: name, status, start_offset_ms: start, duration_ms: took }) => (
              <a
                key={name}
                class={toneOf(status)}
                tabIndex={-1}
                href={link("models", name)}
                title={`${name}: ${duration(took)}`}
                style={{ left: share(start), width: share(took) }}
              >
                {took / length > 0.04 && name}
              </a>
            ))}
          </div>
        ))}
        <div class="axis">
          {[0, 1, 2, 3, 4].map((quarter) => (
            <span key={quarter}>{duration((length * quarter) / 4)}</span>
          ))}
        </div>
      </div>
    </Card>
  );
}
