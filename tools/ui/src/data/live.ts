import type { Backend } from "./backend";

/** A failure, as the server's error envelope gives it. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(`/api/v1/${path}`, init).catch(() => {
    throw new Refusal("unreachable", "The server does not answer.");
  });
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.code, body.message);
  return body;
}

export const live: Backend = {
  get: call,
  trace: ({ model, column }, direction) =>
    call(`models/${encodeURIComponent(model)}/lineage/${encodeURIComponent(column)}?direction=${direction}`),
};

export function post<T>(path: string, body: object = {}): Promise<T> {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json", "X-Rocky-UI": "1" }, body: JSON.stringify(body) });
}

/** Trades a token for the session cookie, and says whether it was the server's. */
export async function signIn(token: string): Promise<boolean> {
  return (await fetch("/login", { method: "POST", body: new URLSearchParams({ t: token }) })).ok;
}
