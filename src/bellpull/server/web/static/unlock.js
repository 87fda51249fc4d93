// A browser cannot send the key when it goes to a page, so this fetches the page with the key.
// It blocks the parser and writes into it, so that the page loads as if it had been sent at once.
{
  const request = new XMLHttpRequest();
  request.open("GET", location.href, false);
  request.setRequestHeader("X-Browser-Key", localStorage.browserKey ?? "none");
  request.send();
  document.write(request.responseText);
}
