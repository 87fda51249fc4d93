// Keeps the newest message in view, unless the owner has scrolled up to read.
const root = document.documentElement;
let following = true;

addEventListener("scroll", () => (following = root.scrollHeight - scrollY - innerHeight < 120));
document.addEventListener("submit", () => (following = true), { capture: true });
new ResizeObserver(() => following && scrollTo(0, root.scrollHeight)).observe(document.querySelector("[role=log]"));
