/** Puts a search box where `script` stands, in a shadow tree that the host's styles cannot reach. */
function mountWidget(script, texts) {
  const { site, results, resultsPage } = script.dataset;
  const input = element("input", { type: "search", name: "q", autocomplete: "off", "aria-label": texts.terms });
  // The host page may be in GBK, which its forms would otherwise send.
  const form = element(
    "form",
    { class: "search-box", action: resultsPage || new URL("search", script.src), role: "search", "accept-charset": "UTF-8" },
    input,
    element("button", { type: "submit" }, texts.search),
  );
  const scope = site === undefined ? {} : { site: site || location.host };
  addSuggestions(input, new URL(`api/suggest?${new URLSearchParams(scope)}`, script.src), texts.suggestions);

  const frame = element("div", { class: "zhusou", lang: texts.language }, form);
  if (results === undefined) {
    frame.classList.add("box-only");
    // A form drops the parameters of its action, by which a CMS may name the page.
    const fields = [...new URL(form.action).searchParams];
    if (scope.site) fields.push(resultsPage ? [`${PREFIX}site`, scope.site] : ["site", scope.site]);
    form.append(...fields.map(([name, value]) => element("input", { type: "hidden", name, value })));
  } else {
    showResults(script, form, scope, texts);
  }

  const host = element("zhusou-search", { class: "zhusou-search" });
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(texts.css);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(frame);

  const place = () => (document.body.contains(script) ? script.after(host) : document.body.prepend(host));
  if (document.body) place();
  else document.addEventListener("DOMContentLoaded", place);
}

/** Keeps our parameters apart from the host page's own, such as its `page`. */
const PREFIX = "zs_";

/** Shows results below the form. The host page's URL holds the search, so Back and reload work. */
function showResults(script, form, scope, texts) {
  const found = element("div", { tabindex: "-1" });
  form.after(found);
  tendResults(found);
  const ours = new RegExp(`^(?:(?=q=|ie=)|${PREFIX})`);
  const pairs = () => location.search.slice(1).split("&").filter(Boolean);
  let shown;
  let choices = scope;
  let pending;

  async function load() {
    // The pairs are passed on undecoded, as a plain form may have sent them in GBK.
    const asked = pairs().filter((pair) => ours.test(pair)).map((pair) => pair.replace(ours, ""));
    // `data-site` is where a search starts. Once the URL is of our making, it says all.
    if (!asked.includes("own=1")) asked.push(new URLSearchParams(scope));
    const query = asked.join("&");
    if (query === shown) return;
    shown = query;
    pending?.abort();
    pending = new AbortController();
    found.setAttribute("aria-busy", true);
    const typed = form.elements.q.value;
    try {
      const reply = await fetch(new URL(`widget/results?${query}&lang=${texts.code}`, script.src), { signal: pending.signal });
      const answer = await reply.json();
      if (!answer.error && form.elements.q.value === typed) form.elements.q.value = answer.words;
      show(answer);
    } catch (error) {
      if (error.name === "AbortError") return;
      shown = undefined;
      const link = element("a", { href: new URL(`search?${query}`, script.src) }, texts.elsewhere);
      found.replaceChildren(element("p", { class: "notice warn", role: "alert" }, texts.failed, " ", link));
    }
    found.removeAttribute("aria-busy");
    if (history.state?.zhusouScroll) scrollTo(0, history.state.zhusouScroll);
  }

  function show(answer) {
    if (answer.error) return found.replaceChildren(element("p", { class: "notice bad", role: "alert" }, answer.error));
    choices = answer.choices;
    found.innerHTML = answer.html;
    for (const link of found.querySelectorAll("a")) {
      const href = link.getAttribute("href");
      link.toggleAttribute("data-here", href.startsWith("?"));
      link.href = href.startsWith("?") ? onThisPage(href) : new URL(href, script.src);
      if (link.hasAttribute("ping")) link.setAttribute("ping", new URL(link.getAttribute("ping"), script.src));
    }
  }

  function onThisPage(parameters) {
    const named = [...new URLSearchParams(parameters), ["own", 1]].map(([name, value]) => [name === "q" ? name : PREFIX + name, value]);
    const url = new URL(location.href);
    url.search = [...pairs().filter((pair) => !ours.test(pair)), new URLSearchParams(named)].join("&");
    return url;
  }

  function go(url) {
    history.pushState(null, "", url);
    if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
    load();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(onThisPage({ q: form.elements.q.value, ...choices, retyped: 1 }));
  });
  found.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Results come after the page has loaded, too late for the browser to find its place again.
    history.replaceState({ ...history.state, zhusouScroll: scrollY }, "");
    if (!link.hasAttribute("data-here")) return;
    event.preventDefault();
    found.focus({ preventScroll: true });
    go(link.href);
  });
  addEventListener("popstate", load);
  load();
}

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}
