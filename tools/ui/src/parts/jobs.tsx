import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useWorld } from "../data/hooks";
import { post } from "../data/live";
import type { Job } from "../data/types";
import { go, link } from "../place";
import { Notice } from "./basics";

interface ActionProps {
  act: () => Promise<unknown>;
  primary?: boolean;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that writes. It is there only for a token that may, and shows why it failed. */
export function Action({ act, primary, disabled, children }: ActionProps) {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  if (!useWorld().canWrite) return null;
  const click = async () => {
    setBusy(true);
    setFailure("");
    await act().catch((error) => setFailure(error.message));
    setBusy(false);
  };
  return (
    <>
      <button type="button" class={primary ? "primary" : ""} disabled={busy || disabled} onClick={click}>
        {children}
      </button>
      {failure && <Notice tone="bad">{failure}</Notice>}
    </>
  );
}

/** Submits a job, and goes to its plan or its run once there is one. */
export function JobButton({ kind, request, ...button }: Omit<ActionProps, "act"> & { kind: Job["kind"]; request?: object }) {
  const [id, setID] = useState("");
  const job = useWorld().jobs.find((job) => job.job_id === id);
  useEffect(() => {
    if (job?.run_id) go(link("runs", job.run_id));
    else if (job?.state === "succeeded") go(kind === "plan" ? link("plans", job.plan_id) : link("runs"));
  }, [job]);
  const submit = async () => setID((await post<Job>(`jobs/${kind}`, request)).job_id);
  return (
    <>
      <Action {...button} disabled={button.disabled || job?.state === "running"} act={submit} />
      {job?.state === "failed" && <Notice tone="bad">{job.error}</Notice>}
    </>
  );
}

export function JobProgress({ job }: { job: Job }) {
  const { total, built, failed, last } = job.progress;
  return (
    <div class="progress">
      {total ? <progress max={total} value={built + failed} /> : <progress />}
      <span class="dim">{total ? `${built + failed} of ${total} ${last ? `· ${last}` : ""}` : "starting"}</span>
      <Action act={() => post(`jobs/${job.job_id}/cancel`)}>Cancel</Action>
    </div>
  );
}
