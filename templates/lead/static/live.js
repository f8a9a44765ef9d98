// Keeps the page's `#live` region current by fetching the page again, every `data-every` seconds.

/** A slow page waits this many times its own loading time, so watching never loads the server. */
const REST = 10;

let timer = 0;
let shown = document.getElementById("live")?.outerHTML;

document.addEventListener("refresh", refresh);
schedule(0);

/** @param {number} lastTookMs */
function schedule(lastTookMs) {
  const seconds = Number(document.getElementById("live")?.dataset.every ?? 0);
  clearTimeout(timer);
  if (seconds > 0) timer = window.setTimeout(tick, Math.max(seconds * 1000, lastTookMs * REST));
}

function tick() {
  if (document.hidden || inUse()) schedule(0);
  else refresh();
}

/** Whether replacing the region would take something away from the lead. */
function inUse() {
  const region = document.getElementById("live");
  const selection = getSelection();
  const selected = selection?.isCollapsed === false && region?.contains(selection.anchorNode);
  return Boolean(selected || region?.querySelector(":focus-visible, [aria-busy], .problem, details[open] form"));
}

async function refresh() {
  const started = performance.now();
  // A failed fetch leaves the last figures in place until the next one.
  const html = await fetch(location.href)
    .then((answer) => answer.text())
    .catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  const age = page.getElementById("figures-age");
  if (age) document.getElementById("figures-age")?.replaceWith(age);
  const fresh = page.getElementById("live");
  const region = document.getElementById("live");
  if (fresh && region && fresh.outerHTML !== shown) {
    shown = fresh.outerHTML;
    const wasOpen = [...region.querySelectorAll("details")].map((details) => details.open);
    fresh.querySelectorAll("details").forEach((details, index) => (details.open = wasOpen[index] ?? details.open));
    region.replaceWith(fresh);
  }
  schedule(performance.now() - started);
}
