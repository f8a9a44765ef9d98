// A form's fields as JSON, and the way back from a name in that JSON to its field.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement} Control */

/**
 * The fields below an element as an object. An element with `data-list` becomes an array with an
 * object for each child, one with `data-object` an object, and a name that ends in `[]` an array.
 * @param {Element} scope
 * @param {HTMLButtonElement | null} [button]
 * @returns {Record<string, any>}
 */
export function read(scope, button) {
  /** @type {Record<string, any>} */
  const body = {};
  for (const element of scope.querySelectorAll("[name], [data-list], [data-object]")) {
    const owner = element.parentElement?.closest("[data-list] > *, [data-object], form");
    if (owner !== scope || element.matches(":disabled")) continue;
    const control = /** @type {Control} */ (element);
    const unchecked =
      control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type) && !control.checked;
    if (control.dataset.list) {
      body[control.dataset.list] = [...element.children].map((child) => read(child));
    } else if (control.dataset.object) {
      body[control.dataset.object] = read(element, button);
    } else if (control.name.endsWith("[]")) {
      const list = (body[control.name.slice(0, -2)] ??= []);
      if (!unchecked) list.push(value(control));
    } else if (control.type === "checkbox") {
      body[control.name] = !unchecked;
    } else if (!unchecked && (control.type !== "submit" || control === button)) {
      body[control.name] = value(control);
    }
  }
  return body;
}

/**
 * A field's value. `data-as` may be `json`, `lines` or `cents`; `data-optional` makes no text null.
 * @param {Control} control
 */
function value(control) {
  const text = control.value;
  if ("optional" in control.dataset && text.trim() === "") return null;
  if (control.dataset.as === "lines")
    return text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  if (control.dataset.as === "json") return JSON.parse(text);
  if (control.dataset.as === "cents") return Math.round(Number(text) * 100);
  if (control.type === "number") return text === "" ? null : Number(text);
  return text;
}

/**
 * The control, or the list, behind a path such as `pay.currency` or `wording.2.more`.
 * @param {Element} form
 * @param {string} path
 */
export function locate(form, path) {
  /** @type {Element | null | undefined} */
  let found = form;
  for (const step of path.split(".")) {
    const name = CSS.escape(step);
    const named = `:is([name="${name}"], [name="${name}[]"], [data-object="${name}"], [data-list="${name}"])`;
    found = found?.matches("[data-list]")
      ? found.children[Number(step)]
      : found?.querySelector(`${named}:not([type=hidden])`);
  }
  return found ?? null;
}
