import { back, h, report, show, sleep } from "./dom.js";

const KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
/** @type {WeakMap<Task, Promise<HTMLImageElement[]>>} */
const loading = new WeakMap();
let lastPrompt = "";

/**
 * The loaded elements themselves are shown, since some browsers would fetch a copy again.
 * @param {Task} task
 */
export function preload(task) {
  const images = loading.get(task) ?? Promise.all(task.images.map(load));
  loading.set(task, images);
  return images;
}

/** @param {string} src @param {number} n @param {string[]} all */
async function load(src, n, all) {
  const alt = all.length === 2 ? ["Left image", "Right image"][n] : `Image ${n + 1}`;
  for (;;) {
    const image = h("img", { src, alt, draggable: false });
    if (await new Promise((end) => Object.assign(image, { onload: end, onerror: () => end(0) }))) return image;
    await sleep(2000);
  }
}

/**
 * @param {Task} task
 * @param {{ back?: boolean, report?: boolean, earlier?: string, locked?: boolean }} can
 * @returns {Promise<Reaction>}
 */
export function askTask(task, can = {}) {
  return new Promise((resolve) => {
    let shownAt = 0;
    /** @param {string} answer */
    const give = (answer) => resolve({ answer, elapsed_ms: Math.round(performance.now() - shownAt) });

    const buttons = task.options.map(({ id, label, help }, n) => {
      const words = h("span", {}, h("b", {}, label), h("small", {}, help));
      const className = id === can.earlier ? "chosen" : "";
      return h(
        "button",
        { value: id, title: help, className, onclick: () => give(id) },
        h("kbd", {}, KEYS[n] ?? ""),
        words,
      );
    });
    const text = h("input", {
      maxLength: 200,
      required: true,
      pattern: ".*\\S.*",
      value: can.earlier ?? "",
      autocomplete: "off",
    });
    text.setAttribute("aria-label", task.prompt);
    const typed = h("form", {}, text, h("button", { className: "primary" }, "Next"));
    typed.onsubmit = (event) => {
      event.preventDefault();
      give(text.value.replace(/\s+/g, " "));
    };
    const answers = h(
      "fieldset",
      { disabled: true, className: `options n${buttons.length}` },
      ...(buttons.length ? buttons : [typed]),
    );
    const images = h("div", { className: `images n${Math.min(task.images.length, 3)}` }, h("p", {}, "Loading images…"));

    const heading = show("task", task.prompt, h("p", { className: "hint" }, task.hint), images, answers);
    // People stop reading a prompt that never changes, so a new one draws the eye.
    if (lastPrompt && lastPrompt !== task.prompt) heading.className = "changed";
    lastPrompt = task.prompt;
    Object.assign(back, { disabled: !can.back, onclick: () => resolve("back") });
    Object.assign(report, { disabled: !can.report, onclick: () => resolve("report") });
    document.onkeydown = (event) => {
      const busy = event.repeat || event.ctrlKey || event.metaKey || event.altKey;
      if (busy || event.target === text || document.querySelector("dialog[open]")) return;
      if (event.key === "Backspace") back.click();
      // By position too, for keyboards whose top row needs Shift for digits.
      else if (!answers.disabled)
        buttons[KEYS.indexOf(/^Digit(.)/.exec(event.code)?.[1] ?? event.key.toLowerCase())]?.click();
    };

    preload(task).then((loaded) => {
      if (!images.isConnected) return;
      images.replaceChildren(...loaded);
      answers.disabled = !!can.locked;
      shownAt = performance.now();
      text.focus();
    });
  });
}
