/* The search page works without this script, which adds suggestions and comforts. */

const box = document.querySelector("[data-suggest]");
addSuggestions(box, box.dataset.suggest, box.dataset.suggestLabel);
tendResults(document.body);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
