document.addEventListener("submit", ({ submitter, target: form }) => {
  // A second click would drop the reply to the first, which has spent the link.
  submitter.disabled = true;
  // Over HTTP the cookie also reaches whatever else is served on this host, such as an agent's development server.
  if (location.protocol !== "http:") return;
  localStorage.browserKey ??= crypto.getRandomValues(new Uint32Array(8)).join("-");
  form.elements.browser_key.value = localStorage.browserKey;
});
