import { useDocument, useJobVersion, useWorld } from "../data/hooks";
import { post } from "../data/live";
import { moment, size } from "../format";
import { Await, Card, Facts, Table } from "../parts/basics";
import { Action } from "../parts/jobs";

interface Cache {
  dir: string;
  packs: number;
  artifacts: number;
  bytes: number;
}

interface Compile {
  stages: Record<string, { ran: number; reused: number }>;
}

interface Schedule {
  pipelines: { pipeline: string; cron?: string; next_fire_at?: string; last_attempt_at?: string }[];
}

export function ServerPage() {
  const { generation, settings } = useWorld();
  const cache = useDocument<Cache>("cache", generation);
  const compile = useDocument<Compile>("compile", generation);
  const schedule = useDocument<Schedule>("schedule", useJobVersion());
  return (
    <>
      <div class="heading">
        <h1>Server</h1>
        <span class="spring" />
        <Action act={() => post("compile")}>Compile again</Action>
      </div>
      {settings && (
        <Facts
          of={{
            "Listens on": settings.bind_host,
            Token: settings.token?.scope,
            "Watches files": settings.watch ? "yes" : "no",
            Scheduler: settings.scheduler ? "on" : "off",
          }}
        />
      )}
      <div class="halves">
        <Card title="Cache">
          <Await loaded={cache}>
            {({ bytes, artifacts, packs, dir }) => (
              <Facts of={{ Size: size(bytes), Artifacts: artifacts.toLocaleString("en"), Packs: String(packs), Folder: dir }} />
            )}
          </Await>
        </Card>
        <Card title="Last compile">
          <Await loaded={compile}>
            {({ stages }) => (
              <Table
                heads={["Stage", "Ran for", "Reused"]}
                items={Object.entries(stages)}
                empty=""
                row={([stage, { ran, reused }]) => [stage, ran.toLocaleString("en"), reused.toLocaleString("en")]}
              />
            )}
          </Await>
        </Card>
      </div>
      <Card title="Schedule">
        <Await loaded={schedule}>
          {({ pipelines }) => (
            <Table
              heads={["Pipeline", "Cron", "Last", "Next"]}
              items={pipelines}
              empty="No pipeline has a [schedule]."
              row={({ pipeline, cron, last_attempt_at: last, next_fire_at: next }) => [
                pipeline,
                <code>{cron}</code>,
                last && moment(last),
                next && moment(next),
              ]}
            />
          )}
        </Await>
      </Card>
    </>
  );
}
