// The reader's keys and its return to the top of a new page; and a file's size, checked before it is sent.
{
  const shown = () => document.querySelector(".reader")?.dataset.page;
  let page = shown();

  document.addEventListener("keydown", (event) => {
    const turner = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
    if (!turner || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input, textarea")) return;
    document.querySelector(`#${turner} button`)?.click();
  });

  document.addEventListener("htmx:finally:request", () => {
    if (shown() === page) return;
    page = shown();
    document.querySelector(".reader h2")?.focus();
  });

  document.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    target.setCustomValidity(target.files[0]?.size > target.dataset.mostBytes ? "This file is over the limit of 50 MB." : "");
  });
}
