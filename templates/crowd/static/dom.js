/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const back = /** @type {HTMLButtonElement} */ (byId("back"));
export const report = /** @type {HTMLButtonElement} */ (byId("report"));

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} props
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[NoInfer<K>]}
 */
export function h(tag, props = {}, ...children) {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children);
  return element;
}

/** @param {string} className @param {string} title @param {(Node | string)[]} content */
export function show(className, title, ...content) {
  const heading = h("h1", { tabIndex: -1 }, title);
  byId("screen").replaceChildren(h("section", { className }, heading, ...content));
  back.disabled = report.disabled = true;
  document.onkeydown = null;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
  return heading;
}

/** @param {string} text */
export const p = (text) => h("p", { className: "text" }, text);

/**
 * Shows a card, and resolves with the index of the button pressed.
 * @param {string} title @param {Node[]} content @param {string[]} labels
 * @returns {Promise<number>}
 */
export function ask(title, content, ...labels) {
  return new Promise((resolve) => {
    const buttons = labels.map((label, n) => h("button", { className: n ? "" : "primary" }, label));
    const form = h("form", {}, ...content, h("div", { className: "actions" }, ...buttons));
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(
        Math.max(
          0,
          buttons.findIndex((button) => button === event.submitter),
        ),
      );
      for (const button of buttons) button.disabled = true;
    };
    show("card", title, form);
  });
}

/** @param {string} legend @param {string} name @param {string[]} labels */
export function radios(legend, name, labels) {
  const inputs = labels.map(() => h("input", { type: "radio", name, required: true }));
  const rows = inputs.map((input, n) => h("label", {}, input, labels[n]));
  return {
    node: h("fieldset", {}, h("legend", {}, legend), ...rows),
    chosen: () => inputs.findIndex((input) => input.checked),
  };
}

/** @param {string} text */
export function say(text) {
  byId("status").textContent = text;
}

/** @param {number} done @param {number} total */
export function progress(done, total, label = `${Math.min(done + 1, total)} of ${total}`) {
  Object.assign(byId("bar"), { max: total || 1, value: done });
  byId("count").textContent = total ? label : "";
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
