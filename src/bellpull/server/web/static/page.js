// What every tab shares: the CSRF token, refreshing that never loses typing, and word of a lost connection.
const csrf = document.querySelector("meta[name=csrf]").content;
const offline = document.getElementById("offline");
const toast = document.getElementById("toast");
const isPanel = (element) => element.classList.contains("panel");
let fading;

document.querySelector("nav [aria-current]").scrollIntoView({ block: "nearest", inline: "center" });

// A form that holds typing is left alone by refreshes, along with the version that it began from.
document.addEventListener("input", ({ target: { form } }) => {
  form?.setAttribute("hx-morph-skip", "");
  form?.querySelector("[data-key]")?.setAttribute("value", crypto.getRandomValues(new Uint32Array(4)).join("-"));
});
document.addEventListener("reset", (event) => {
  event.target.removeAttribute("hx-morph-skip");
  event.target.querySelector(".answer > :is(.problem, [data-keeps-typing])")?.remove();
  (event.target.closest("details.closes") ?? event.target.querySelector("details.closes"))?.removeAttribute("open");
  htmx.trigger(document.body, "changed");
});
document.addEventListener("visibilitychange", () => document.hidden || htmx.trigger(document.body, "changed"));

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement, sourceEvent, request } = event.detail.ctx;
  request.headers["X-CSRF"] = csrf;
  request.headers["X-Browser-Key"] = localStorage.browserKey ?? "";
  if (request.body?.has?.(":id")) request.body.set("id", request.body.get(":id"));
  if (!isPanel(sourceElement)) return;
  if (sourceEvent.type !== "every") return;
  request.headers["X-Seen"] = sourceElement.dataset.mark;
  if (document.hidden) event.preventDefault();
});

document.addEventListener("htmx:after:request", (event) => {
  const { sourceElement, response, text } = event.detail.ctx;
  if (!isPanel(sourceElement)) return;
  offline.hidden = response.status < 400;
  if (response.status === 200 && wouldLoseTyping(sourceElement, text)) {
    event.preventDefault();
    say("What you are editing has ended meanwhile. Copy what you typed if you need it, then press Discard.");
  }
  if (offline.hidden) return;
  event.preventDefault();
  offline.textContent =
    response.status === 401 ? "You are signed out. Run bellpull open to sign in again." : "bellpull cannot refresh this page.";
});

document.addEventListener("htmx:error", (event) => {
  offline.textContent = "bellpull is not answering. What you see may be out of date.";
  offline.hidden = false;
  if (event.detail.ctx?.request.method === "POST") say("No answer came, so that may not be saved. What you typed is still here.");
});

document.addEventListener("htmx:finally:request", (event) => {
  const { sourceElement: source, response, request, text } = event.detail.ctx;
  if (request.method !== "POST" || !response) return;
  if (response.status >= 400) {
    // The refusal must outlast a refresh that removes its form.
    if (response.status === 409) say(source.querySelector(".problem p")?.textContent ?? "");
    return;
  }
  // An answer that is only a toast leaves the last one in place, so the form itself cannot tell.
  if (!text.includes("data-keeps-typing>")) source.reset();
  fade();
});

// A refresh that would remove such a form waits until its typing is discarded.
function wouldLoseTyping(panel, html) {
  const forms = panel.querySelectorAll("form[hx-morph-skip]:has([type=reset])");
  return [...forms].some((form) => !html.includes(`id="${form.id}"`));
}

function say(text) {
  toast.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
  fade();
}

function fade() {
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 4000 + 40 * toast.textContent.length);
}
