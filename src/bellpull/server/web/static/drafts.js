// Keeps what is typed in this browser until it is saved or discarded, and puts it back after a refresh or a reload.
{
  const PREFIX = "draft:";
  const unsent = document.getElementById("unsent");
  const here = location.pathname + location.search;
  const sending = new WeakMap();

  // A card's form also has a digest of the card, so a draft never moves to another card with the same id.
  const keyOf = (form) => `${PREFIX}${form.id}:${form.elements.seen?.value ?? ""}`;
  const load = (key) => JSON.parse(localStorage.getItem(key));
  const storedKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const isKept = (field) => field.form?.matches("[hx-post]") && field.name && !field.matches("button, [type=file], [type=hidden], [type=password]");
  const hidden = (form, name) => form.querySelector(`:scope > [name=${name}]`);
  const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  function isUntouched(field) {
    if (field.matches("select")) return field.selectedIndex === Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
    return field.matches("[type=checkbox], [type=radio]") ? field.checked === field.defaultChecked : field.value === field.defaultValue;
  }

  function remember(field) {
    const { form } = field;
    // An edit is checked against the version that it began from.
    const draft = load(keyOf(form)) ?? { values: {}, hidden: { expected_version: hidden(form, "expected_version")?.value } };
    // The key changes with each keystroke, so only posting the very same thing again repeats it.
    draft.hidden.key = newKey();
    draft.page = here;
    draft.values[field.name] = field.type === "checkbox" ? field.checked : field.value;
    if (isUntouched(field)) delete draft.values[field.name];
    store(form, draft);
  }

  function store(form, draft) {
    if (Object.keys(draft?.values ?? {}).length) localStorage.setItem(keyOf(form), JSON.stringify(draft));
    else localStorage.removeItem(keyOf(form));
    if (!load(keyOf(form))) form.querySelector(".restored")?.remove();
    apply(form, load(keyOf(form)));
  }

  // Returns whether any field had lost what was typed in it.
  function apply(form, draft) {
    let restored = false;
    for (const [name, value] of Object.entries(draft?.hidden ?? {})) hidden(form, name)?.setAttribute("value", value);
    for (const [name, value] of Object.entries(draft?.values ?? {})) {
      const [field, property] = [form.elements[name], typeof value === "boolean" ? "checked" : "value"];
      if (!field || field[property] === value) continue;
      field[property] = value;
      restored = true;
      for (let fold = field.closest?.("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    }
    form.dispatchEvent(new Event("drafted", { bubbles: true }));
    if (restored) form.dispatchEvent(new Event("restored"));
    return restored;
  }

  function restoreAll() {
    const forms = new Map([...document.querySelectorAll("form[hx-post]")].map((form) => [keyOf(form), form]));
    for (const key of storedKeys()) {
      const [form, draft] = [forms.get(key), load(key)];
      if (form && apply(form, draft)) form.querySelector(".answer:empty")?.append(copyOf("restored-draft"));
      showUnsent(key, !form && draft.page === here && draft);
    }
  }

  // Shows the words of a draft whose form has gone, as when its card was settled elsewhere.
  function showUnsent(key, draft) {
    const shown = [...unsent.children].find((box) => box.dataset.key === key);
    const words = Object.values(draft?.values ?? {}).filter((value) => value.trim?.());
    if (!words.length) return shown?.remove();
    if (shown) return;
    const box = copyOf("unsent-draft");
    box.dataset.key = key;
    box.querySelector(".exact").textContent = words.join("\n\n");
    box.querySelector("button").addEventListener("click", () => {
      localStorage.removeItem(key);
      box.remove();
    });
    unsent.append(box);
  }

  const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

  // Empties a form that was saved, but for what has been typed since it was posted.
  function finish(form, sent) {
    const values = {};
    for (const [name, value] of Object.entries(load(keyOf(form))?.values ?? {})) {
      if (value === sent[name]) continue;
      const continued = hidden(form, "key") && sent[name] && value.startsWith?.(sent[name]);
      values[name] = continued ? value.slice(sent[name].length).trimStart() : value;
    }
    const answer = [...form.querySelector(".answer").childNodes];
    form.reset();
    form.querySelector(".answer").append(...answer);
    store(form, { page: here, hidden: { key: newKey() }, values });
    // It was deleted on purpose, and with it whatever was typed in its editor.
    if (form.matches("[hx-confirm]")) form.closest("li, .entry")?.querySelectorAll("form").forEach((each) => store(each, null));
  }

  document.addEventListener("input", ({ target }) => isKept(target) && remember(target));
  document.addEventListener("htmx:after:settle", restoreAll);

  document.addEventListener("reset", ({ target: form }) => {
    localStorage.removeItem(keyOf(form));
    (form.closest(".closes") ?? form.querySelector(".closes"))?.removeAttribute("open");
    form.closest(".closes:popover-open")?.hidePopover();
    // The version that the draft held on to is due for a refresh.
    form.closest(".panel")?.removeAttribute("data-mark");
    // The fields are emptied only after this event.
    setTimeout(() => {
      apply(form, load(keyOf(form)));
      htmx.trigger(form, "refresh");
    });
  });

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (ctx.request.method === "POST") sending.set(ctx, load(keyOf(ctx.sourceElement))?.values ?? {});
  });

  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (!sending.has(ctx) || !(ctx.response?.status < 400) || ctx.response.headers.has("X-Unsaved")) return;
    finish(ctx.sourceElement, sending.get(ctx));
    if (ctx.sourceElement.matches(".signs-out")) forgetAll();
  });

  const forgetAll = () => storedKeys().forEach((key) => localStorage.removeItem(key));
  document.querySelector("[action='/sign-out']").addEventListener("submit", forgetAll);

  // The owner may have begun to type before this script ran.
  for (const field of document.querySelectorAll("input, textarea")) if (isKept(field) && !isUntouched(field)) remember(field);
  // By then every script has run, and htmx starts in a timer that was set before this one.
  document.addEventListener("DOMContentLoaded", () => setTimeout(restoreAll));
}
