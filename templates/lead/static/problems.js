// How a form's failure, or its success, is shown.

import { locate } from "./fields.js";

/** The server understood, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {string} [field] The path of the field that it is about.
   */
  constructor(status, detail, field) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

/**
 * Runs a form's work once at a time, and shows a failure inside the form, which keeps its input.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} work
 */
export async function attempt(form, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  for (const problem of form.querySelectorAll(".problem")) problem.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
  try {
    await work();
  } catch (failure) {
    for (const error of failure instanceof AggregateError ? failure.errors : [failure]) show(form, error);
    form.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
  } finally {
    form.ariaBusy = null;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {unknown} error
 */
function show(form, error) {
  const problem = document.createElement("span");
  problem.className = "problem";
  problem.role = "alert";
  problem.textContent = error instanceof Error ? error.message : String(error);
  const control = error instanceof Refusal ? fieldOf(form, error) : null;
  if (!control) return form.append(problem);
  if (control.matches("[name]")) control.ariaInvalid = "true";
  // A confirmation's box stays hidden until a refusal asks for it.
  control.closest("[hidden]")?.removeAttribute("hidden");
  control.closest("details")?.setAttribute("open", "");
  const label = control.closest("label");
  if (label?.matches(".field")) label.append(problem);
  else if (control.matches("[name$='[]']")) (label ?? control).parentElement?.append(problem);
  else if (label) label.before(problem);
  else control.after(problem);
}

/**
 * The field that the server names. Unusable input can also only be about a form's one field.
 * @param {HTMLFormElement} form
 * @param {Refusal} refusal
 */
function fieldOf(form, { status, field }) {
  if (field) return locate(form, field);
  if (status !== 422) return null;
  const fields = form.querySelectorAll(".field > [name]");
  return form.dataset.about ? locate(form, form.dataset.about) : fields.length === 1 ? fields[0] : null;
}

/**
 * Shows a confirmation for as long as it takes to read.
 * @param {string} text
 */
export function toast(text) {
  const element = /** @type {HTMLElement} */ (document.querySelector(".toast"));
  element.textContent = text;
  setTimeout(() => element.textContent === text && element.replaceChildren(), Math.max(4000, 80 * text.length));
}
