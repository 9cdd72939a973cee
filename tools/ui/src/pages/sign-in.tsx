import { useState } from "preact/hooks";
import { signIn } from "../data/live";
import { Notice } from "../parts/basics";

/** Asks for the token, and then opens the page that the link was to. */
export function SignIn() {
  const [refused, setRefused] = useState(false);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const token = new FormData(event.currentTarget as HTMLFormElement).get("t");
    if (await signIn(String(token))) location.reload();
    else setRefused(true);
  };
  return (
    <form class="sign-in" onSubmit={submit}>
      <h1>Sign in to rocky</h1>
      <p>
        Paste the token that <code>rocky serve</code> printed, or that it was started with.
      </p>
      <input name="t" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required ref={(input) => input?.focus()} />
      <button type="submit" class="primary">
        Sign in
      </button>
      {refused && <Notice tone="bad">That token is not this server's.</Notice>}
    </form>
  );
}
