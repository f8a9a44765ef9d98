// The script of every lead's page: the modules below, and the buttons too small to need one.

import "./forms.js";
import "./live.js";
import "./upload.js";
import { toast } from "./problems.js";

/** @type {Record<string, (button: HTMLElement, target: HTMLElement) => void>} */
const actions = {
  "data-save-chart"(button) {
    const chart = /** @type {SVGElement} */ (button.closest("figure")?.querySelector("svg"));
    const file = new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = `${chart.ariaLabel?.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.svg`;
    link.click();
  },
  async "data-copy"(_, target) {
    getSelection()?.selectAllChildren(target);
    // The clipboard is closed to a page served over plain HTTP.
    const copied = await navigator.clipboard?.writeText(target.textContent ?? "").then(
      () => true,
      () => false,
    );
    toast(copied ? "Copied." : "Selected. Press Ctrl+C or ⌘C to copy.");
  },
  "data-add-entry"(_, list) {
    const blank = /** @type {HTMLTemplateElement} */ (list.nextElementSibling);
    list.append(blank.content.cloneNode(true));
    /** @type {HTMLElement | null | undefined} */ (
      list.lastElementChild?.querySelector("input:not([type=hidden])")
    )?.focus();
  },
  "data-remove-entry"(button) {
    button.closest("[data-list] > *")?.remove();
  },
};

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  for (const [attribute, action] of Object.entries(actions)) {
    if (button?.hasAttribute(attribute))
      action(button, document.getElementById(button.getAttribute(attribute) ?? "") ?? button);
  }
});

// On a phone the study's menu is one row that scrolls sideways.
const current = document.querySelector(".side [aria-current]");
current?.closest("ul")?.scrollTo(current.getBoundingClientRect().left - innerWidth / 3, 0);
