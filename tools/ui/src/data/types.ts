// The parts of the API's documents that the pages read. GET /api/v1/openapi.json has them whole.

export type Kind = "model" | "source" | "exposure";

export interface OutlineNode {
  name: string;
  kind: Kind;
  strategy?: string;
  parents?: number[];
  errors?: number;
  warnings?: number;
}

export interface Exposure {
  name: string;
  type?: string;
  label?: string;
  url?: string;
  owner?: string;
  description?: string;
}

export interface Outline {
  project: string;
  nodes: OutlineNode[];
  exposures: Exposure[];
}

export interface ModelIndex {
  models: { name: string; column_names: string[] }[];
}

export interface Diagnostic {
  severity: "Error" | "Warning" | "Info";
  code: string;
  model: string;
  message: string;
  span: { file: string; line: number; col: number } | null;
  suggestion: string | null;
}

export interface Column {
  name: string;
  data_type?: string;
  nullable: boolean;
  description?: string;
  classification?: string;
}

export interface Test {
  type: string;
  columns: string[];
  severity: string;
  detail: string;
}

export interface Model {
  name: string;
  kind: Kind;
  target: string;
  description: string;
  file_path: string;
  text: string;
  sql: string;
  strategy: string;
  tags: Record<string, string>;
  has_contract: boolean;
  open: boolean;
  columns: Column[];
  upstream: string[];
  downstream: string[];
  sources: string[];
  exposures: string[];
  tests: Test[];
  diagnostics: Diagnostic[];
}

export interface ColumnName {
  model: string;
  column: string;
}

export interface Edge {
  source: ColumnName;
  target: ColumnName;
  transform: string;
}

export interface Trace {
  trace: Edge[];
  partial: boolean;
}

export type Direction = "upstream" | "downstream";

export interface Status {
  generation: number;
  models: number;
  errors: number;
  warnings: number;
  problem?: string;
}

export interface Settings {
  bind_host: string;
  scheduler: boolean;
  watch: boolean;
  token: { scope: string } | null;
}

export interface Job {
  job_id: string;
  kind: "run" | "plan" | "apply";
  state: "running" | "succeeded" | "failed";
  submitted_at: string;
  cancelled?: boolean;
  error?: string;
  run_id?: string;
  plan_id?: string;
  progress: { total: number; built: number; failed: number; last?: string };
}

export interface PastRun {
  run_id: string;
  started_at: string;
  duration_ms: number;
  status: string;
  trigger: string;
  models_executed: number;
}

export interface TracedModel {
  model_name: string;
  status: string;
  duration_ms: number;
  rows_affected: number;
  error?: string;
  start_offset_ms: number;
  lane: number;
}

export interface RunTrace {
  run_id: string;
  status: string;
  trigger: string;
  started_at: string;
  run_duration_ms: number;
  lane_count: number;
  models: TracedModel[];
}

export interface Step {
  model: string;
  target: string;
  strategy: string;
  reason: string;
  creates?: boolean;
  schema_changes?: { kind: "added" | "removed" | "retyped"; column: string; from?: string; to?: string }[];
}

export interface Plan {
  plan_id: string;
  plan_kind: string;
  warehouse: string;
  env?: string;
  steps: Step[];
  statements: { target: string; sql: string }[];
}

export type Effect = "allow" | "require_review" | "deny";

export interface ReviewStatus {
  reviewed: boolean;
  effect: Effect;
  reason?: string;
  approver?: { email: string } | null;
}

export interface Decision {
  timestamp: string;
  plan_id: string;
  model: string;
  principal: string;
  capability: string;
  effect: Effect;
  reason: string;
}
