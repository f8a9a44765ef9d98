import { byId, h } from "./dom.js";
import { hasInstructions, instructOnce, skipInstructions } from "./onboarding.js";

/**
 * Links to each of the study's stages. Returns a test of whether the address asks to skip a stage.
 * @param {PreviewBoot} boot
 */
function offerStages({ consent, practice }) {
  const has = { consent, instructions: hasInstructions(), practice, tasks: true, end: true };
  const stages = Object.entries(has).flatMap(([stage, present]) => (present ? [stage] : []));
  const links = stages.map((stage) => h("a", { href: `?stage=${stage}` }, stage));
  byId("status").replaceChildren("Preview: nothing is stored. ", h("span", { className: "stages" }, "Go to", ...links));
  const order = Object.keys(has);
  const first = order.indexOf(new URLSearchParams(location.search).get("stage") ?? "");
  return (/** @type {keyof has} */ stage) => order.indexOf(stage) < first;
}

/**
 * A stand-in for the server, so that a lead can try every step and store nothing.
 * @param {PreviewBoot} boot
 * @returns {Api}
 */
export function rehearse(boot) {
  const skips = offerStages(boot);
  let consent = skips("consent") ? null : boot.consent;
  let practice = skips("practice") ? null : boot.practice;
  let tasks = boot.tasks;
  if (skips("instructions")) skipInstructions();
  /** @type {Receipt["outcome"] | undefined} */
  let outcome = skips("tasks") ? "completed" : undefined;
  /** @param {Receipt["outcome"]} outcome @returns {Receipt} */
  const receipt = (outcome) => ({ code: "PREVIEW", outcome, submit: null, redirect_url: null });

  /** @returns {Promise<Assignment>} */
  async function open() {
    const common = { token: "", answered: 0, tasks };
    if (outcome) return { ...common, state: "finished", receipt: receipt(outcome) };
    if (consent) return { ...common, state: "needs_consent", consent };
    if (practice) return { ...common, state: "needs_practice", practice };
    if (!boot.tasks.length) {
      await instructOnce();
      throw new Error("There is no task to show yet. Add two images to the study.");
    }
    return { ...common, state: "working" };
  }

  return {
    open,
    consent({ agree }) {
      consent = null;
      if (!agree) outcome = "no_consent";
      return open();
    },
    practise({ answers }) {
      if (answers.every((answer, n) => answer === boot.comprehension_answers[n])) practice = null;
      else if (practice && practice.tries_left > 1) practice = { ...practice, attempt: 2, tries_left: 1 };
      else outcome = "failed_check";
      return open();
    },
    answer() {},
    report({ task }) {
      tasks = tasks.filter(({ id }) => id !== task);
      return open();
    },
    finish: async () => receipt("completed"),
    forget() {},
  };
}
