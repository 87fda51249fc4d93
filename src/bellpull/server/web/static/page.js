// What every tab shares: refreshing its panels, filters, the toast, the title's count, and word of a lost connection.
{
  const csrf = document.querySelector("meta[name=csrf]").content;
  const offline = document.getElementById("offline");
  const toast = document.getElementById("toast");
  const refresh = () => htmx.trigger(document.body, "changed");
  let fading, refused;

  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  document.addEventListener("change", ({ target: { form } }) => form?.matches(".filters") && form.requestSubmit());
  if (matchMedia("(width > 50rem)").matches) for (const fold of document.querySelectorAll(".open-if-wide")) fold.open = true;

  document.addEventListener("htmx:config:request", (event) => {
    const { sourceElement: source, sourceEvent, request } = event.detail.ctx;
    request.headers["X-CSRF"] = csrf;
    request.headers["X-Browser-Key"] = localStorage.browserKey ?? "";
    if (request.body?.has?.(":id")) request.body.set("id", request.body.get(":id"));
    if (request.method === "POST" && !toast.contains(source)) toast.replaceChildren();
    if (source.matches("details:not([open])")) event.preventDefault();
    if (!source.matches(".panel")) return;
    // The count goes on in a hidden tab, since the title shows it.
    const idle = source.matches(".htmx-request") || (document.hidden && source.id !== "frame-count");
    if (sourceEvent.type === "every" && idle) return event.preventDefault();
    request.headers["X-Seen"] = source.dataset.mark;
    for (const fold of source.querySelectorAll("details[open][hx-get]")) htmx.trigger(fold, "refresh", {}, false);
  });

  document.addEventListener("htmx:after:request", (event) => {
    const { sourceElement: source, sourceEvent, response } = event.detail.ctx;
    if (!source.matches(".panel")) return;
    offline.hidden = response.status < 400;
    offline.textContent =
      response.status === 401 ? "You are signed out. Run bellpull open to sign in again." : "bellpull cannot refresh this page.";
    // A form that is being posted must still be there for its answer.
    if (!offline.hidden || source.querySelector("form.htmx-request")) return event.preventDefault();
    if (response.status !== 200 || sourceEvent.type !== "every") return;
    // Something has changed by itself, so the toast and the count may no longer be true.
    if (!toast.querySelector("form")) toast.replaceChildren();
    if (source.id !== "frame-count") htmx.trigger("#frame-count", "refresh", {}, false);
  });

  document.addEventListener("htmx:error", () => {
    offline.textContent = "bellpull is not answering. What you see may be out of date.";
    offline.hidden = false;
  });

  document.addEventListener("htmx:finally:request", (event) => {
    const { sourceElement: source, response, request } = event.detail.ctx;
    if (request.method !== "POST" || !response) return;
    refused = source.querySelector(".problem") && source;
    fade();
    refresh();
  });

  document.addEventListener("htmx:after:settle", () => {
    showCount();
    // A refusal must outlast a refresh that removes its form.
    if (!refused || refused.isConnected) return;
    toast.replaceChildren(...refused.querySelectorAll(".problem > p:first-child"));
    refused = null;
    fade();
  });

  function fade() {
    clearTimeout(fading);
    const wait = toast.querySelector("form") ? 20_000 : 5000 + 50 * toast.textContent.length;
    fading = setTimeout(() => (toast.matches(":has(form):is(:hover, :focus-within)") ? fade() : toast.replaceChildren()), wait);
  }

  function showCount() {
    const count = Number(document.querySelector("#frame-count data")?.value ?? 0);
    document.title = document.title.replace(/^(\(\d+\) )?/, count ? `(${count}) ` : "");
    navigator.setAppBadge?.(count).catch(() => {});
  }

  showCount();
}
