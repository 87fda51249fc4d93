// An edit keeps the invisible characters of the agent's draft, so they are spelled out as the server does for the draft.
function spelledOut(text) {
  const shaperOrInvisible = /(?<=[^\0-\x7f\u200c\u200d\ufe0e\ufe0f])([\ufe0e\ufe0f]\u200d?|[\u200c\u200d])|(?![\t\n])[\p{Cc}\p{Cf}\p{DI}]/gu;
  const code = (each) => each.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return text.replace(shaperOrInvisible, (found, shaper) => shaper ?? `⟨U+${code(found)}⟩`);
}

// Approving sends what the editor holds, so a card shows that version even while its editor is folded.
document.addEventListener("drafted", ({ target: form }) => {
  if (!form.matches(".approving")) return;
  let edited = false;
  for (const place of form.querySelectorAll("[data-shows]")) {
    const field = form.elements[place.dataset.shows];
    const was = form.elements[`was:${field.name}`].value;
    place.textContent = field.selectedOptions?.[0].text ?? (field.value.trim() ? spelledOut(field.value) : "none given");
    edited ||= field.value.trimEnd() !== was.trimEnd();
  }
  form.classList.toggle("edited", edited);
});

// A card that has just appeared or moved takes no tap for a moment, since that tap was aimed at something else.
{
  const placeOf = (card) => Math.round(card.getBoundingClientRect().top);
  let places = new Map();

  document.addEventListener("htmx:before:swap", () => {
    places = new Map([...document.querySelectorAll(".waits")].map((card) => [card.id, placeOf(card)]));
  });
  document.addEventListener("htmx:after:settle", ({ target }) => {
    if (!target.matches?.(".panel")) return;
    for (const card of document.querySelectorAll(".waits")) {
      if (places.get(card.id) !== placeOf(card)) card.animate({ pointerEvents: ["none", "none"], opacity: [0.5, 1] }, 500);
    }
  });
}
