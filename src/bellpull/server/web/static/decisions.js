// A link to a card that is not among those waiting, such as a settled one, has it fetched.
function reveal() {
  const id = location.hash.slice(1);
  if (!/^d\d+$/.test(id) || document.getElementById(id)) return;
  if (new URLSearchParams(location.search).get("id") === id) return;
  // A new page would lose what is being typed, so only the address changes.
  history.replaceState(history.state, "", `/decisions?id=${id}#${id}`);
  const arrived = new MutationObserver(() => {
    if (!document.getElementById(id)) return;
    arrived.disconnect();
    document.getElementById(id).scrollIntoView();
  });
  arrived.observe(document.getElementById("decisions-cards"), { childList: true });
  htmx.trigger(document.body, "changed");
}

// Approving sends what the editor holds, so the card shows that version even while the editor is folded.
function showEdit(form) {
  let edited = false;
  for (const place of form.querySelectorAll("[data-shows]")) {
    const field = form.elements[place.dataset.shows];
    const was = form.elements[`was:${field.name}`].value;
    place.textContent = field.selectedOptions?.[0].text ?? (field.value.trim() ? field.value : "none given");
    edited ||= field.value.trimEnd() !== was.trimEnd();
  }
  form.classList.toggle("edited", edited);
  // A request to confirm high risk was about the version before this one.
  form.querySelector(".problem:has([name=confirmed])")?.remove();
}

document.addEventListener("input", ({ target: { form } }) => form?.matches(".approving") && showEdit(form));
document.addEventListener("reset", ({ target }) => target.classList.remove("edited"));
addEventListener("load", reveal);
addEventListener("hashchange", reveal);
