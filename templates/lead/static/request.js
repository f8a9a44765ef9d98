// Calls to the leads' API from a page, and how their failures are shown.

/**
 * Sends a request with the session's CSRF token. It rejects with a sentence for the lead.
 * XMLHttpRequest is the only way to follow an upload's progress in every browser.
 * @param {string} method
 * @param {string} url
 * @param {object | FormData} body
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<any>} The answer: parsed if it is JSON, else its text.
 */
export function send(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.setRequestHeader("X-CSRF-Token", document.body.dataset.csrf ?? "");
    request.setRequestHeader("Accept", "application/json");
    request.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
    request.onerror = () => reject(new Error("The server could not be reached. Check the connection and try again."));
    request.onload = () => {
      const isJson = request.getResponseHeader("Content-Type")?.includes("json");
      const answer = isJson ? JSON.parse(request.responseText) : request.responseText;
      if (request.status < 300) resolve(answer);
      else reject(new Error(answer.detail ?? `The server answered with status ${request.status}. Try again.`));
    };
    if (body instanceof FormData) {
      request.send(body);
    } else {
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    }
  });
}

/**
 * Runs a form's work once at a time, and shows a failure inside the form, which keeps its input.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} work
 */
export async function attempt(form, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".problem")?.remove();
  try {
    await work();
  } catch (error) {
    const problem = document.createElement("p");
    problem.className = "problem";
    problem.role = "alert";
    problem.textContent = error instanceof Error ? error.message : String(error);
    form.append(problem);
    problem.scrollIntoView({ block: "nearest" });
  } finally {
    form.ariaBusy = null;
  }
}

/**
 * Shows a short confirmation.
 * @param {string} text
 */
export function toast(text) {
  const element = /** @type {HTMLElement} */ (document.querySelector(".toast"));
  element.textContent = text;
  setTimeout(() => element.textContent === text && element.replaceChildren(), 4000);
}
