// Uploads for search and descriptions. The server keeps no photo: it answers with a reference that
// holds the photo's scores, and this tab keeps a small copy to show beside it.
//
//   <form data-photo="NAME" data-address="?…">   go to that address, with the reference as NAME
//   data-adds                                    beside the NAME that it has, not in place of it
//   <img data-reference="…">                     show the copy, if this tab has it

import { attempt, toast } from "./problems.js";
import { send } from "./request.js";

const COPY_SIDE = 480;

document.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const [form, file] = [input.form, input.files?.[0]];
  const name = form?.dataset.photo;
  if (!form || !file || !name) return;
  attempt(form, async () => {
    const body = new FormData(form);
    // Choosing the same file again must count as a change.
    form.reset();
    toast("Reading the photo…");
    const { reference } = await send("POST", form.action, body);
    // Without a copy the page shows a placeholder, and works all the same.
    await keepCopy(reference, file).catch(() => {});
    const parameters = new URLSearchParams(form.dataset.address);
    if (!("adds" in form.dataset)) parameters.delete(name);
    parameters.append(name, reference);
    location.assign(`?${parameters}`);
  });
});

document.querySelector("[data-copy-address]")?.addEventListener("click", async () => {
  // The clipboard is closed to a page served over plain HTTP.
  const copied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  toast(copied ? "Copied. Anyone in this study can open it." : "Copy it from the browser’s address bar.");
});

showCopies();
// Results arrive later when the study's images had to be scored first.
new MutationObserver(showCopies).observe(/** @type {Element} */ (document.querySelector("main")), { childList: true });

function showCopies() {
  for (const image of document.querySelectorAll("img[data-reference]")) {
    const copy = sessionStorage.getItem(image.getAttribute("data-reference") ?? "");
    if (copy) image.setAttribute("src", copy);
  }
}

/**
 * @param {string} reference
 * @param {File} file
 */
async function keepCopy(reference, file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, COPY_SIDE / Math.max(picture.width, picture.height));
  const canvas = Object.assign(document.createElement("canvas"), {
    width: picture.width * scale,
    height: picture.height * scale,
  });
  canvas.getContext("2d")?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  sessionStorage.setItem(reference, canvas.toDataURL("image/webp"));
}
