// Calls to the leads' API from a page. One that outlives its sign-in gets the lead a new one, in place.

import { askToSignIn } from "./dialogs.js";
import { Refusal } from "./problems.js";

const UNREACHABLE = "The server could not be reached. Check the connection and try again.";

/**
 * Sends a request with the session's CSRF token. It rejects with a sentence for the lead.
 * @param {string} method
 * @param {string} url
 * @param {object | FormData} body
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<any>} The answer: parsed if it is JSON, else its text.
 */
export async function send(method, url, body, onProgress) {
  const token = document.body.dataset.csrf;
  try {
    return await request(method, url, body, onProgress);
  } catch (error) {
    if (!token || !(error instanceof Refusal) || ![401, 403].includes(error.status)) throw error;
    await fetchPage("/account");
    // With a new token, the lead has signed in again in another tab.
    if (document.body.dataset.csrf === token) throw error;
    return request(method, url, body, onProgress);
  }
}

/**
 * A page as the server gives it now. If the sign-in has ended, it asks for a new one and then rejects,
 * since the lead may no longer want what they sent.
 * @param {string} url
 */
export async function fetchPage(url) {
  const page = await load(url);
  const own = document.body.dataset;
  if (page.body.dataset.lead === own.lead) own.csrf = page.body.dataset.csrf;
  if (page.body.dataset.csrf) return page;
  const signedIn = await askToSignIn(async (fields) => {
    await request("POST", "/api/v1/session", fields);
    Object.assign(own, (await load("/account")).body.dataset);
  });
  throw new Error(
    `${signedIn ? "You are signed in again" : "Your sign-in has ended"}. This was not saved yet, so send it once more.`,
  );
}

/** @param {string} url */
async function load(url) {
  const answer = await fetch(url, { cache: "no-store" }).catch(() => null);
  if (!answer || answer.status >= 500) throw new Error(UNREACHABLE);
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

/**
 * XMLHttpRequest is the only way to follow an upload's progress in every browser.
 * @param {string} method
 * @param {string} url
 * @param {object | FormData} body
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<any>}
 */
function request(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, url);
    call.setRequestHeader("X-CSRF-Token", document.body.dataset.csrf ?? "");
    call.setRequestHeader("Accept", "application/json");
    call.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
    call.onerror = () => reject(new Error(UNREACHABLE));
    call.onload = () => {
      const isJson = call.getResponseHeader("Content-Type")?.includes("json");
      const answer = isJson ? JSON.parse(call.responseText) : call.responseText;
      const detail = answer.detail ?? `The server answered with status ${call.status}. Try again.`;
      if (call.status < 300) resolve(answer);
      else reject(new Refusal(call.status, detail, answer.field));
    };
    if (body instanceof FormData) {
      call.send(body);
    } else {
      call.setRequestHeader("Content-Type", "application/json");
      call.send(JSON.stringify(body));
    }
  });
}
