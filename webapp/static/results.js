/** Reports clicks on the results under `root`, and closes their menus as one expects. */
function tendResults(root) {
  // Not every browser honours `ping`, and none does for the middle button.
  function report(event) {
    const link = event.target.closest("a[ping], a[data-ping]");
    if (!link || event.button > 1) return;
    link.dataset.ping ??= link.getAttribute("ping");
    link.removeAttribute("ping");
    navigator.sendBeacon(link.dataset.ping);
  }
  root.addEventListener("click", report);
  root.addEventListener("auxclick", report);

  document.addEventListener("click", (event) => {
    const menu = root.querySelector(".menu[open]");
    if (menu && !event.composedPath().includes(menu)) menu.open = false;
  });
  document.addEventListener("keydown", (event) => {
    const menu = root.querySelector(".menu[open]");
    if (event.key !== "Escape" || !menu) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
}
