/**
 * A stand-in for the server, so that a lead can try every step and store nothing.
 * @param {PreviewBoot} boot
 * @returns {Api}
 */
export function rehearse({ consent, practice, comprehension_answers, tasks }) {
  /** @type {Receipt["outcome"] | undefined} */
  let outcome;
  /** @param {Receipt["outcome"]} outcome @returns {Receipt} */
  const receipt = (outcome) => ({ code: "PREVIEW", outcome, submit: null, redirect_url: null });

  /** @returns {Promise<Assignment>} */
  async function open() {
    const common = { token: "", answered: 0, tasks };
    if (outcome) return { ...common, state: "finished", receipt: receipt(outcome) };
    if (consent) return { ...common, state: "needs_consent", consent };
    if (practice) return { ...common, state: "needs_practice", practice };
    return { ...common, state: tasks.length ? "working" : "complete" };
  }

  return {
    open,
    consent({ agree }) {
      consent = null;
      if (!agree) outcome = "no_consent";
      return open();
    },
    practise({ answers }) {
      if (answers.every((answer, n) => answer === comprehension_answers[n])) practice = null;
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
