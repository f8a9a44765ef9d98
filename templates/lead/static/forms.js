// Every change that a page makes is a call to the API. A form says which in its attributes:
//
//   data-api="PUT"     the method; `action` is the address, and the fields become the JSON body
//   data-confirm="…"   a question to ask first
//   data-done="…"      a confirmation to show afterwards
//   data-then="/a/{x}" where to go next, with {x} from the answer; the default is to reload
//   data-into="id"     stay, and put the answer in that element: its HTML, or its fields by `data-field`

import { attempt, send, toast } from "./request.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement} Control */

const PENDING_TOAST = "prominent-toast";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const button = /** @type {HTMLButtonElement | null} */ (event.submitter);
  // A button may override any of its form's attributes.
  const options = { ...form.dataset, ...button?.dataset };
  const method = options.api;
  if (!method) return;
  event.preventDefault();
  if (options.confirm && !confirm(options.confirm)) return;
  attempt(form, async () => {
    const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    const isUpload = form.enctype === "multipart/form-data";
    const answer = await (isUpload
      ? upload(method, url, new FormData(form, button))
      : send(method, url, read(form, button)));
    if (options.into) return fill(/** @type {HTMLElement} */ (document.getElementById(options.into)), answer);
    if (options.done) sessionStorage.setItem(PENDING_TOAST, options.done);
    if (options.then)
      location.assign(options.then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name])));
    else location.reload();
  });
});

// A preview no longer holds once the form that it came from has changed.
document.addEventListener("input", (event) => {
  /** @type {Control} */ (event.target).form?.querySelector("[data-preview]")?.setAttribute("hidden", "");
});

toast(sessionStorage.getItem(PENDING_TOAST) ?? "");
sessionStorage.removeItem(PENDING_TOAST);

/**
 * Files go in the body, and the other fields in the query.
 * @param {string} method
 * @param {string} url
 * @param {FormData} fields
 */
function upload(method, url, fields) {
  const address = new URL(url, location.href);
  const files = new FormData();
  for (const [name, field] of fields) {
    if (typeof field === "string") address.searchParams.append(name, field);
    else files.append(name, field);
  }
  return send(method, address.href, files);
}

/**
 * The fields below an element as an object. An element with `data-list` becomes an array with an
 * object for each child, one with `data-object` an object, and a name that ends in `[]` an array.
 * @param {Element} scope
 * @param {HTMLButtonElement | null} [button]
 * @returns {Record<string, any>}
 */
function read(scope, button) {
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
 * @param {HTMLElement} target
 * @param {any} answer
 */
function fill(target, answer) {
  if (typeof answer === "string") {
    // Only our own templates answer in HTML, and they escape what users wrote.
    target.innerHTML = answer;
  } else {
    for (const field of target.querySelectorAll("[data-field]")) {
      const { field: path = "", join = ", ", empty = "" } = /** @type {HTMLElement} */ (field).dataset;
      const found = path.split(".").reduce((object, name) => object[name], answer);
      field.textContent =
        [found ?? []]
          .flat()
          .map((item) => item.toLocaleString("en"))
          .join(join) || empty;
    }
  }
  target.hidden = false;
  document.dispatchEvent(new Event("refresh"));
  target.scrollIntoView({ block: "nearest" });
}
