/* The console works without this script, which keeps its figures and its preview live. */

const REFRESH_MS = 2000;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let pending;
let isEdited = false;
document.addEventListener("input", () => (isEdited = true));

/** Fetches a page, and puts its `data-swap` parts in place of ours. */
async function swapFrom(address) {
  pending?.abort();
  pending = new AbortController();
  try {
    const reply = await fetch(address, { signal: pending.signal });
    // Only the sign-in page is redirected to. It leads back here, but not to what was typed.
    if (reply.redirected && !isEdited) return location.assign(reply.url);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-swap]")) {
      const next = fresh.getElementById(part.id);
      if (next && next.innerHTML !== part.innerHTML) replaceSmoothly(part, next);
    }
  } catch {
    // Overtaken by a later request, or the server is away: the next one will tell.
  }
}

/** Rows with a `data-key` slide to their new places; focus and sideways scrolling stay put. */
function replaceSmoothly(part, next) {
  const all = (selector) => [...part.querySelectorAll(selector)];
  const focusable = "a, button, [tabindex]";
  const focused = all(focusable).indexOf(document.activeElement);
  const scrolls = all(".table").map((table) => table.scrollLeft);
  const tops = new Map(all("[data-key]").map((row) => [row.dataset.key, row.offsetTop]));
  part.replaceChildren(...next.childNodes);
  all(focusable)[focused]?.focus({ preventScroll: true });
  all(".table").forEach((table, index) => (table.scrollLeft = scrolls[index]));
  for (const row of calm.matches ? [] : all("[data-key]")) {
    const shift = (tops.get(row.dataset.key) ?? row.offsetTop) - row.offsetTop;
    row.animate({ translate: [`0 ${shift}px`, "0 0"] }, { duration: 250, easing: "ease-out" });
  }
}

async function keepLive() {
  if (!document.hidden) await swapFrom(location.href);
  setTimeout(keepLive, REFRESH_MS);
}
if (document.querySelector("[data-live]")) setTimeout(keepLive, REFRESH_MS);

const weights = document.querySelector("[data-preview]");
weights?.addEventListener("input", ({ target }) => {
  const address = new URL(location.href);
  for (const slider of weights.querySelectorAll("[data-mirrors]")) {
    const field = weights.elements[slider.dataset.mirrors];
    if (target === slider) field.value = slider.value;
    else slider.value = field.value;
    if (field.value === field.dataset.saved) address.searchParams.delete(field.name);
    else address.searchParams.set(field.name, field.value);
  }
  if (!weights.checkValidity()) return;
  history.replaceState(null, "", address); // so that pinning a result keeps the weights
  swapFrom(address);
});

const previewButton = document.querySelector("[data-live-preview]");
previewButton?.form.addEventListener("change", () => previewButton.form.requestSubmit(previewButton));

for (const form of document.querySelectorAll("[data-confirm]")) {
  form.addEventListener("submit", (event) => confirm(form.dataset.confirm) || event.preventDefault());
}

document.querySelector(".sections [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
