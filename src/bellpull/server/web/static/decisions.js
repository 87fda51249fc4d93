// A link to a card that is not among those waiting, such as a settled one, opens it.
function reveal() {
  const id = location.hash.slice(1);
  if (!/^d\d+$/.test(id) || document.querySelector(`article#${id}`)) return;
  if (new URLSearchParams(location.search).get("id") !== id) location.replace(`/decisions?id=${id}#${id}`);
}

addEventListener("load", reveal);
addEventListener("hashchange", reveal);
