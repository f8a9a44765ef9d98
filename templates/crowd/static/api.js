import { say, sleep } from "./dom.js";

/** The server understood, and said no. Asking again would not help. */
export class Refusal extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * Answers wait in an outbox that outlives a reload, and leave it only once they are committed.
 * @param {string} key
 * @returns {Api}
 */
export function connect(key) {
  const slot = `prominent:${key}${location.search}`;
  /** @type {{ token: string, outbox: Answer[] }} */
  let saved = { token: "", outbox: [] };
  let sending = Promise.resolve();
  try {
    saved = JSON.parse(localStorage.getItem(slot) ?? "null") ?? saved;
  } catch {
    saved.token = history.state?.token ?? "";
  }

  function persist() {
    try {
      localStorage.setItem(slot, JSON.stringify(saved));
    } catch {
      // Storage is blocked in some frames. The history entry still survives a reload.
      history.replaceState({ token: saved.token }, "");
    }
  }

  /** @param {string} route @param {object} [body] */
  async function call(route, body) {
    for (let failures = 0; ; failures++) {
      const limit = new AbortController();
      setTimeout(() => limit.abort(), 25000);
      try {
        const response = await fetch(`/api/v1/crowd/${route}`, {
          method: body ? "POST" : "GET",
          headers: { Authorization: `Bearer ${saved.token}`, "Content-Type": "application/json" },
          body: JSON.stringify(body),
          signal: limit.signal,
        });
        const json = await response.json();
        if (response.status < 500 && ![408, 429].includes(response.status)) {
          if (failures) say("");
          if (response.ok) return json;
          throw new Refusal(response.status, json.detail);
        }
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      say("No connection. Keep this page open: your answers are sent when it returns.");
      await sleep(Math.min(500 * 2 ** failures, 5000));
    }
  }

  function flush() {
    return (sending = sending.then(async () => {
      while (saved.outbox.length) {
        // A refused answer is asked again on finishing, unless its task has been removed.
        await call("answers", saved.outbox[0]).catch(() => {});
        saved.outbox.shift();
        persist();
      }
    }));
  }

  addEventListener("beforeunload", (event) => saved.outbox.length && event.preventDefault());

  return {
    async open() {
      await flush();
      const resumed = saved.token && (await call("assignment").catch(() => null));
      if (resumed) return resumed;
      const query = Object.fromEntries(new URLSearchParams(location.search));
      const assignment = await call(`${key}/assignments`, {
        ...query,
        visit: crypto.getRandomValues(new Uint32Array(4)).join("-"),
      });
      saved.token = assignment.token;
      persist();
      return assignment;
    },
    consent: (reply) => call("consent", reply),
    practise: (reply) => call("practice", reply),
    answer(answer) {
      saved.outbox.push(answer);
      persist();
      flush();
    },
    report: (report) => flush().then(() => call("reports", report)),
    finish: (feedback) => flush().then(() => call("finish", { feedback })),
    forget() {
      saved.token = "";
      persist();
    },
  };
}
