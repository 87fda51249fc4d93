// Puts a refusal beside its field, and takes it away once it no longer applies.
{
  const NO_ANSWER = "No answer came, so that may not be saved. What you typed is still here.";

  function clear(form) {
    form.querySelectorAll(".fault > *").forEach((problem) => problem.remove());
    for (const field of form.querySelectorAll("[aria-invalid]")) {
      field.removeAttribute("aria-invalid");
      field.removeAttribute("aria-describedby");
    }
  }

  function place(form) {
    const problem = form.querySelector(".answer > .problem");
    const box = [...form.querySelectorAll(".field")].find((each) => each.dataset.field === problem?.dataset.field);
    if (!box) return;
    const field = box.querySelector("input, textarea, select");
    problem.id = `${form.id}-problem`;
    box.querySelector(".fault").append(problem);
    box.closest("details")?.setAttribute("open", "");
    field.setAttribute("aria-invalid", "true");
    field.setAttribute("aria-describedby", problem.id);
    field.focus();
  }

  function reportSilence(form) {
    const problem = Object.assign(document.createElement("div"), { className: "problem", role: "alert", textContent: NO_ANSWER });
    form.querySelector(".answer").replaceChildren(problem);
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  });

  document.addEventListener("input", ({ target }) => {
    if (target.matches("[aria-invalid]")) clear(target.form);
    // It was about what the form held before.
    target.form?.querySelector(".answer > :is(.outdated-by-typing, :has([name=confirmed]))")?.remove();
  });

  document.addEventListener("reset", ({ target: form }) => {
    clear(form);
    form.querySelector(".answer")?.replaceChildren();
  });

  document.addEventListener("htmx:finally:request", (event) => {
    const { sourceElement: form, request, response, status, text } = event.detail.ctx;
    if (request.method !== "POST" || (!response && !status.startsWith("error"))) return;
    clear(form);
    // A proxy answers in its own words when bellpull is down.
    if (!response || (response.status >= 500 && !text?.includes('class="problem"'))) reportSilence(form);
    else if (response.status >= 400) place(form);
    form.querySelector(".problem, .confirm")?.scrollIntoView({ block: "nearest" });
  });
}
