/* The search page works without this script, which adds suggestions and comforts. */

const box = document.querySelector("[data-suggest]");
addSuggestions(box, box.dataset.suggest, box.dataset.suggestLabel);

// Not every browser honours `ping`, and none does for the middle button.
for (const link of document.querySelectorAll("a[ping]")) {
  const address = link.getAttribute("ping");
  link.removeAttribute("ping");
  link.addEventListener("click", () => navigator.sendBeacon(address));
  link.addEventListener("auxclick", (event) => event.button === 1 && navigator.sendBeacon(address));
}

document.addEventListener("click", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.contains(event.target)) menu.open = false;
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
