import { useState } from "preact/hooks";
import { useDocument, useWorld } from "../data/hooks";
import type { Model } from "../data/types";
import { Await, Badge, Card, Empty, Facts, Findings, Markdown, State, Table, toneOf } from "../parts/basics";
import { JobButton } from "../parts/jobs";
import { ColumnLineage, Neighbours } from "../parts/lineage";
import { SQL } from "../parts/sql";
import { link, type Place } from "../place";

export function ModelPage({ subject, query }: Place) {
  const loaded = useDocument<Model>(`models/${encodeURIComponent(subject)}`, useWorld().generation);
  const column = query.get("column") ?? undefined;
  return (
    <Await loaded={loaded}>
      {(model) => (
        <>
          <Heading model={model} />
          {model.diagnostics.length > 0 && (
            <Card title="Problems">
              <Findings list={model.diagnostics} />
            </Card>
          )}
          {column ? <ColumnLineage start={{ model: model.name, column }} /> : <Neighbours name={model.name} kind={model.kind} />}
          <div class="halves">
            <div>
              <Columns model={model} lit={column} />
              {model.kind === "model" && <Tests model={model} />}
            </div>
            {model.kind === "model" && <Query model={model} />}
          </div>
        </>
      )}
    </Await>
  );
}

function Heading({ model }: { model: Model }) {
  const tags = Object.entries(model.tags).map(([key, value]) => <Badge key={key}>{value ? `${key}: ${value}` : key}</Badge>);
  const exposures = model.exposures.map((name) => (
    <a key={name} class="name" href={link("exposures", name)}>
      {name}
    </a>
  ));
  return (
    <>
      <div class="heading">
        <h1 class="name">{model.name}</h1>
        <Badge>{model.strategy || model.kind}</Badge>
        {model.has_contract && <Badge tone="good">contract</Badge>}
        <span class="spring" />
        {model.kind === "model" && (
          <JobButton kind="plan" request={{ model: model.name }}>
            Plan this model
          </JobButton>
        )}
      </div>
      {model.description && <Markdown text={model.description} />}
      <Facts of={{ Table: model.target, File: model.file_path, Tags: tags.length && tags, Exposures: exposures.length && exposures }} />
    </>
  );
}

function Columns({ model, lit }: { model: Model; lit?: string }) {
  return (
    <Card title="Columns" aside={<span class="dim">Click one for its lineage</span>}>
      <Table
        heads={["Name", "Type", "Notes"]}
        items={model.columns}
        empty="Its columns are not known."
        row={(column) => [
          <a
            class="name"
            aria-current={column.name === lit}
            href={link("models", model.name, { column: column.name === lit ? "" : column.name })}
          >
            {column.name}
          </a>,
          <code>
            {column.data_type ?? <span class="dim">unknown</span>}
            {!column.nullable && <span class="dim"> NOT NULL</span>}
          </code>,
          <>
            {column.classification && <Badge tone="warn">{column.classification}</Badge>} {column.description}
          </>,
        ]}
      />
      {model.open && model.columns.length > 0 && <Empty>It may have other columns too.</Empty>}
    </Card>
  );
}

const Tests = ({ model }: { model: Model }) => (
  <Card title="Tests">
    <Table
      heads={["Test", "On", "Severity"]}
      items={model.tests}
      empty="It has none."
      row={(test) => [
        test.type.replaceAll("_", " "),
        <>
          <code>{test.columns.join(", ")}</code> <span class="dim">{test.detail}</span>
        </>,
        test.severity === "error" ? <Badge>error</Badge> : <State of={test.severity} />,
      ]}
    />
  </Card>
);

function Query({ model }: { model: Model }) {
  const [compiled, setCompiled] = useState(false);
  const own = model.diagnostics.filter((found) => found.span?.file === model.file_path);
  const marks = new Map(own.map((found) => [found.span?.line ?? 0, toneOf(found.severity)]));
  const toggle = model.sql !== model.text.trim() && (
    <span class="switch">
      <button type="button" aria-current={!compiled} onClick={() => setCompiled(false)}>
        As written
      </button>
      <button type="button" aria-current={compiled} onClick={() => setCompiled(true)}>
        Compiled
      </button>
    </span>
  );
  return (
    <Card title="SQL" aside={toggle}>
      {compiled ? <SQL text={model.sql} /> : <SQL text={model.text} marks={marks} />}
    </Card>
  );
}
