/** Puts a search box where `script` stands, in a shadow tree that the host's styles cannot reach. */
function mountSearchBox(script, texts) {
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  const input = element("input", { type: "search", name: "q", autocomplete: "off", "aria-label": texts.terms });
  // The host page may be in GBK, which its forms would otherwise send.
  const form = element(
    "form",
    { action: new URL("search", script.src), role: "search", "accept-charset": "UTF-8" },
    input,
    element("button", { type: "submit" }, texts.search),
  );
  if (script.dataset.site !== undefined) {
    form.append(element("input", { type: "hidden", name: "site", value: script.dataset.site || location.host }));
  }
  addSuggestions(input, new URL("api/suggest", script.src), texts.suggestions);

  const host = element("div", { class: "zhusou-search" });
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(texts.css);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(form);

  const place = () => (document.body.contains(script) ? script.after(host) : document.body.prepend(host));
  if (document.body) place();
  else document.addEventListener("DOMContentLoaded", place);
}
