import { connect, Refusal } from "./api.js";
import { ask, back, byId, h, p, progress, radios, say, show, sleep } from "./dom.js";
import { askTask, preload } from "./task.js";
import { askConsent, instructOnce, practise } from "./onboarding.js";

/** @type {Record<WaitingState, [string, string]>} */
const WAITING = {
  all_leased: [
    "Please wait a moment",
    "Others are holding the last tasks. This page begins by itself if some come back.",
  ],
  paused: ["The study is paused", "This page begins by itself if the study resumes."],
  complete: ["No tasks are left", "The study has all the answers that it needs from you. Thank you for coming."],
  capped: ["No more tasks for you", "You have done your share, or your place in this study has ended. Thank you."],
};

/** @type {Record<Receipt["outcome"], [string, string]>} */
const ENDINGS = {
  completed: ["Thank you", "All your answers are saved."],
  no_work: ["Thank you", "There was no work for you this time."],
  no_consent: [
    "You have not taken part",
    "No answers were stored. If you came from a platform, please return the task there.",
  ],
  failed_check: [
    "This study is not a match",
    "The check was not passed. If you came from a platform, please return the task there.",
  ],
};

/** @type {Boot} */
const boot = JSON.parse(byId("screen").dataset.boot ?? "");
const PLATFORM = boot.mode === "work" ? boot.platform : "direct";
const FINISH = PLATFORM === "mturk" ? "Submit HIT" : "Finish";

byId("help").onclick = () => /** @type {HTMLDialogElement} */ (byId("guide")).showModal();
begin().catch((error) => ask("This page cannot go on", [p(error.message)], "Reload").then(() => location.reload()));

async function begin() {
  if (boot.mode === "work") return run(connect(boot.key));
  if (boot.mode === "preview") {
    return run((await import("./preview.js")).rehearse(boot));
  }
  if (boot.mode === "example") {
    say("This is an example. Accept the HIT to begin.");
    return boot.task ? askTask(boot.task, { locked: true }) : show("card", "No example yet");
  }
  const id = h("input", { required: true, maxLength: 200, autocomplete: "off" });
  await ask("Welcome", [h("label", { className: "field" }, "Your name or participant ID", id)], "Begin");
  location.search = `${new URLSearchParams({ worker: id.value.trim() })}`;
}

/** @param {Api} api */
async function run(api) {
  let assignment = await api.open();
  while (assignment.state !== "finished") {
    if (assignment.state === "needs_consent") assignment = await api.consent(await askConsent(assignment.consent));
    else if (assignment.state === "needs_practice")
      assignment = await api.practise(await practise(assignment.practice));
    else {
      const feedback = await (assignment.state === "working" ? work(api, assignment) : wait(api, assignment));
      if (typeof feedback !== "string") {
        assignment = feedback;
        continue;
      }
      try {
        return end(api, await api.finish(feedback), true);
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 409)) throw error;
        assignment = await api.open();
      }
    }
  }
  return end(api, assignment.receipt, false);
}

/**
 * Resolves with the worker's feedback once they choose to finish.
 * @param {Api} api @param {Assignment} assignment
 */
async function work(api, { tasks, answered }) {
  /** @type {Map<Task, Answer>} */
  const given = new Map();
  const feedback = h("textarea", { maxLength: 2000, rows: 3 });
  tasks.slice(0, 1).forEach(preload);
  if (!answered) await instructOnce();
  for (let at = 0; ;) {
    progress(answered + at, answered + tasks.length);
    const task = tasks[at];
    const canGoBack = given.has(tasks[at - 1]) && !given.has(task);
    if (!task) {
      const box =
        byId("screen").dataset.feedback === "true"
          ? [h("label", { className: "field" }, "Anything to tell us? (optional)", feedback)]
          : [];
      if (await confirmed(ask("That was the last one", box, FINISH), canGoBack)) break;
      at--;
      continue;
    }
    const asking = askTask(task, { back: canGoBack, report: true, earlier: given.get(task)?.answer });
    tasks.slice(at + 1, at + 3).forEach(preload);
    const reaction = await asking;
    if (reaction === "back") at--;
    else if (reaction === "report") {
      const left = await reportTask(api, task);
      if (left) tasks = tasks.filter((t) => given.has(t) || left.tasks.some(({ id }) => id === t.id));
      if (left && given.has(task)) at++;
    } else {
      const answer = { ...reaction, task: task.id, seq: (given.get(task)?.seq ?? -1) + 1 };
      given.set(task, answer);
      api.answer(answer);
      at++;
    }
  }
  show("card", "Saving your answers…");
  return feedback.value;
}

/**
 * Whether the card's button was pressed, and not Back.
 * @param {Promise<number>} card @param {boolean} canGoBack
 * @returns {Promise<boolean>}
 */
function confirmed(card, canGoBack) {
  return new Promise((resolve) => {
    card.then(() => resolve(true));
    Object.assign(back, { disabled: !canGoBack, onclick: () => resolve(false) });
    document.onkeydown = ({ key, target }) =>
      void (key === "Backspace" && !(target instanceof HTMLTextAreaElement) && back.click());
  });
}

/** @param {Api} api @param {Task} task */
async function reportTask(api, task) {
  const reason = radios("What is wrong?", "reason", ["It is broken or does not load", "It is offensive"]);
  const which = task.images.length === 2 ? radios("Which image?", "image", ["Left", "Right", "Both"]) : null;
  const content = [
    p("You will skip this task, and we will tell the study's lead."),
    reason.node,
    ...(which ? [which.node] : []),
  ];
  if (!(await confirmed(ask("Report an image", content, "Send report"), true))) return null;
  return api.report({
    task: task.id,
    reason: ["broken", "offensive"][reason.chosen()],
    image: [0, 1][which?.chosen() ?? 2],
  });
}

/**
 * Resolves with the assignment once it has changed, or with "" if the worker leaves.
 * @param {Api} api @param {Extract<Assignment, { state: WaitingState }>} assignment
 */
async function wait(api, { state, queued, retry_after_s = 15 }) {
  if (queued) {
    show(
      "card",
      "Please wait a moment",
      p("Many people have just arrived. This page begins by itself when it is your turn."),
    );
    return sleep(retry_after_s * 1000).then(api.open);
  }
  const [title, text] = WAITING[state];
  const leaving = ask(title, [p(text)], FINISH).then(() => "");
  while (state === "all_leased" || state === "paused") {
    if ((await Promise.race([leaving, sleep(retry_after_s * 1000)])) === "") break;
    const now = await api.open();
    if (now.state !== state) return now;
  }
  return leaving;
}

/** @param {Api} api @param {Receipt} receipt @param {boolean} justFinished */
async function end(api, { code, outcome, submit, redirect_url }, justFinished) {
  const [title, text] = ENDINGS[outcome];
  const paid = outcome === "completed" || outcome === "no_work";
  const content = paid ? [p(`${text} Your completion code is`), h("output", { id: "code" }, code)] : [p(text)];
  progress(0, 0);
  if (submit && paid) {
    const fields = Object.entries(submit.fields).map(([name, value]) => h("input", { type: "hidden", name, value }));
    const form = h(
      "form",
      { method: "post", action: submit.url },
      ...fields,
      h("button", { className: "primary" }, FINISH),
    );
    show("card", title, ...content, form);
    if (justFinished) form.submit();
  } else if (redirect_url) {
    const returning = ask(title, content, "Go back to the platform");
    if (!justFinished) await returning;
    location.assign(redirect_url);
  } else if (PLATFORM !== "direct" || outcome === "failed_check") show("card", title, ...content);
  else {
    await ask(title, content, outcome === "completed" ? "Do another batch" : "Start again");
    api.forget();
    location.reload();
  }
}
