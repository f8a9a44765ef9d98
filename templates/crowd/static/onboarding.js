import { ask, byId, h, p, progress, radios, sleep } from "./dom.js";
import { askTask, preload } from "./task.js";

let instructed = false;

function instructions() {
  const copy = /** @type {HTMLElement} */ (byId("instructions").cloneNode(true));
  copy.removeAttribute("id");
  return copy;
}

export const hasInstructions = () => Boolean(document.querySelector("#instructions :is(.prose, img)"));

export function skipInstructions() {
  instructed = true;
}

export async function instructOnce() {
  if (!instructed && hasInstructions()) {
    await ask("Instructions", [instructions()], "Begin");
  }
  instructed = true;
}

/** @param {Consent} consent */
export async function askConsent({ html, version }) {
  // The server has sanitised it.
  const text = h("div", { className: "prose", innerHTML: html });
  return { version, agree: (await ask("Before you begin", [text], "I agree", "I do not agree")) === 0 };
}

/** @param {Practice} practice */
export async function practise({ tasks, comprehension, attempt, tries_left }) {
  if (attempt === 1) {
    tasks.forEach(preload);
    await instructOnce();
    for (const [n, task] of tasks.entries()) {
      progress(n, tasks.length, `Practice ${n + 1} of ${tasks.length}`);
      await tryOut(task);
    }
    progress(0, 0);
  }
  instructed = true;
  const asked = comprehension.map(({ prompt, options }, n) => radios(prompt, `q${n}`, options));
  if (asked.length) {
    const tries =
      attempt === 1
        ? `You have ${tries_left} tries.`
        : "That was not quite right. Read the instructions again: this is your last try.";
    await ask("A quick check", [p(tries), instructions(), ...asked.map(({ node }) => node)], "Check my answers");
  }
  return { attempt, answers: asked.map(({ chosen }, n) => comprehension[n].options[chosen()]) };
}

/** @param {Practice["tasks"][0]} task */
async function tryOut(task) {
  // Practice has no Report button, so an image that never loads must not hold the worker.
  const asking = askTask(task);
  if (!(await Promise.race([preload(task), sleep(20000)]))) return;
  const reaction = await asking;
  const good = typeof reaction === "object" && task.accepted.includes(reaction.answer);
  const labels = task.options.filter(({ id }) => task.accepted.includes(id)).map(({ label }) => `“${label}”`);
  const images = h("div", { className: "recap" }, ...(await preload(task)));
  const verdict = p(`We would choose ${labels.join(" or ")}. ${task.explanation}`);
  await ask(good ? "Good choice" : "Take another look", [images, verdict], "Continue");
}
