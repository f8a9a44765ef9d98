// Keeps a form that was left open from overwriting what has been saved since.
//
// A form with an `id` and `data-merge` is compared, as it is sent, with itself as it was loaded and as the
// server gives it now. A field that the lead left alone takes today's value, and one that both sides
// changed stops the save once. With `data-merge="changes"`, only what the lead changed is sent.

import { locate, read } from "./fields.js";
import { Refusal } from "./problems.js";
import { fetchPage } from "./request.js";

/** @type {WeakMap<Element, Record<string, any>>} */
const loaded = new WeakMap();

for (const form of document.querySelectorAll("form[data-merge]")) {
  // After a reload, a browser may have put typed text back into the form itself.
  const pristine = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  pristine.reset();
  loaded.set(form, read(pristine));
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, any>} typed
 * @returns {Promise<Record<string, any>>} The body to send.
 */
export async function merged(form, typed) {
  const today = (await fetchPage(location.href)).getElementById(form.getAttribute("id") ?? "");
  if (!today) throw new Error("This form is out of date, so nothing was saved. Copy what you typed, and reload.");
  const base = loaded.get(form) ?? {};
  /** @type {string[]} */
  const conflicts = [];
  const body = merge(base, typed, read(today), "", conflicts);
  if (conflicts.length > 0) throw new AggregateError(conflicts.map((path) => conflict(path, locate(today, path))));
  if (form.dataset.merge !== "changes") return body;
  return Object.fromEntries(Object.entries(body).filter(([name]) => !same(typed[name], base[name])));
}

/**
 * A field in conflict gets their value in `base`, so that saving again replaces it.
 * @param {any} base
 * @param {any} mine
 * @param {any} theirs
 * @param {string} prefix
 * @param {string[]} conflicts
 */
function merge(base, mine, theirs, prefix, conflicts) {
  const result = structuredClone(mine);
  for (const name of Object.keys(mine)) {
    const [was, typed, stored] = [base[name], mine[name], theirs[name]];
    if (stored === undefined || same(typed, stored)) continue;
    if (same(typed, was)) {
      result[name] = stored;
    } else if (haveOneShape([was, typed, stored])) {
      result[name] = merge(was, typed, stored, `${prefix}${name}.`, conflicts);
    } else if (!same(stored, was)) {
      conflicts.push(prefix + name);
      base[name] = stored;
    }
  }
  return result;
}

/**
 * Objects, or equally long lists of objects, are merged part by part.
 * @param {any[]} values
 */
function haveOneShape(values) {
  /** @param {unknown} value */
  const isObject = (value) => typeof value === "object" && value !== null;
  return values.every((value) =>
    Array.isArray(value) ? value.length === values[0]?.length && value.every(isObject) : isObject(value),
  );
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
function same(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * @param {string} path
 * @param {Element | null} theirs
 */
function conflict(path, theirs) {
  const isText = theirs?.matches("textarea, input:not([type=checkbox], [type=radio])");
  const text = isText ? /** @type {HTMLInputElement} */ (theirs).value : null;
  const change = text === null ? "changed" : text === "" ? "emptied" : `changed to “${text}”`;
  const choice = "Save again to replace that with yours, or reload to keep it.";
  return new Refusal(409, `Nothing was saved: since you opened this page, this was ${change}. ${choice}`, path);
}
