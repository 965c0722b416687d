/** Turns a search input into an ARIA combobox that lists suggestions as one types. */
function addSuggestions(input, address, label) {
  const PAUSE_MS = 60;
  const list = document.createElement("ul");
  list.id = "suggestions";
  list.className = "suggestions";
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", label);
  list.popover = "manual"; // in the top layer, no box of the page can cut it off
  input.after(list);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);

  let typed = input.value;
  let active = -1;
  let timer;
  let pending;

  function show(suggestions) {
    list.replaceChildren(...suggestions.map((text, index) => {
      const option = document.createElement("li");
      option.id = `suggestion-${index}`;
      option.setAttribute("role", "option");
      option.textContent = text;
      return option;
    }));
    list.hidden = !suggestions.length;
    if (list.isConnected) list.togglePopover?.(!list.hidden);
    place();
    input.setAttribute("aria-expanded", !list.hidden);
    select(-1);
  }

  function place() {
    if (list.hidden) return;
    const { left, bottom, width } = input.form.getBoundingClientRect();
    const room = Math.max(innerHeight - bottom - 12, 120);
    Object.assign(list.style, { left: `${left}px`, top: `${bottom}px`, width: `${width}px`, maxHeight: `${room}px` });
  }

  function select(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function cancel() {
    clearTimeout(timer);
    pending?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  async function ask() {
    pending = new AbortController();
    try {
      const url = new URL(address, location.href);
      for (const [name, value] of new FormData(input.form)) url.searchParams.set(name, value); // the filters
      url.searchParams.set("q", typed);
      const reply = await fetch(url, { signal: pending.signal });
      show(reply.ok ? (await reply.json()).suggestions : []);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  function refresh() {
    typed = input.value;
    if (!typed.trim()) return close();
    cancel();
    timer = setTimeout(ask, PAUSE_MS);
  }

  // A phone's keyboard composes every English word, and pinyin has suggestions too. But letters
  // that are still being composed right after a Chinese character are half of a word.
  const HALF_CONVERTED = /\p{Script=Han}[a-z][a-z']*$/iu;
  input.addEventListener("compositionend", refresh);
  input.addEventListener("input", (event) => (event.isComposing && HALF_CONVERTED.test(input.value) ? close() : refresh()));
  addEventListener("scroll", place, { capture: true, passive: true });
  addEventListener("resize", place);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    // The keys are the input method's while it composes.
    // Safari ends the composition before the key that ended it arrives, with code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden) {
      if (step === 1) refresh();
    } else if (step) {
      event.preventDefault();
      cancel();
      const places = list.children.length + 1; // the typed text is one of them
      select(((active + 1 + step + places) % places) - 1);
      input.value = active < 0 ? typed : list.children[active].textContent;
    } else if (event.key === "Escape") {
      event.preventDefault();
      input.value = typed;
      close();
    }
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", (event) => {
    if (event.target === list) return;
    input.value = event.target.textContent;
    input.form.requestSubmit();
  });
  input.form.addEventListener("submit", close);
  show([]);
}
