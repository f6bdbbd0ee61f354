// Calls to the server.

/** The server's reasons for not doing something, as diagnostics. */
class Refusal extends Error {
  constructor(problems) {
    super((problems.find((each) => each.severity === "error") ?? problems[0]).message);
    this.problems = problems;
  }
}

export async function call(name, details = {}, signal = undefined) {
  const response = await fetch("api", { method: "POST", body: JSON.stringify({ [name]: details }), signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("The studio's server does not answer. Is it still running?");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  const { ok, errors } = await response.json();
  if (errors) throw new Refusal(errors);
  return ok;
}

/** Calls of which only the newest matters. Each ends the one before it, and all end with `life`. */
export class Latest {
  #current = new AbortController();

  constructor(life) {
    this.life = life;
  }

  cancel() {
    this.#current.abort();
  }

  async call(name, details) {
    this.cancel();
    this.#current = new AbortController();
    const signal = AbortSignal.any([this.life, this.#current.signal]);
    const reply = await call(name, details, signal);
    signal.throwIfAborted();
    return reply;
  }
}

export const isAbort = (error) => error?.name === "AbortError";
export const problemsOf = (error) => error.problems ?? [{ severity: "error", message: error.message, notes: [] }];
