// The page reads well without this. It marks the reader's place, and opens folds.
const contents = document.getElementById("contents");
const entries = [...contents.querySelectorAll("a")];
const target = entry => document.getElementById(entry.hash.slice(1));
let current;

function markPlace() {
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const line = atEnd ? innerHeight : Math.min(innerHeight / 3, 120);
  const entry = entries.findLast(each => target(each).getBoundingClientRect().top < line) ?? entries[0];
  if (entry === current) return;
  current?.removeAttribute("aria-current");
  current = entry;
  entry.setAttribute("aria-current", "location");
  document.getElementById("here").textContent = entry.textContent;
  revealPlace();
}

function revealPlace() {
  const offset = current.offsetTop - contents.scrollTop;
  if (offset < 0 || offset > contents.clientHeight - 120) {
    contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
  }
}

addEventListener("scroll", markPlace, { passive: true });
addEventListener("resize", markPlace);
markPlace();
contents.addEventListener("toggle", revealPlace);
entries.forEach(entry => entry.addEventListener("click", () => contents.hidePopover?.()));

document.querySelector("#show-code input")?.addEventListener("change", ({ target: box }) => {
  document.querySelectorAll("details.code").forEach(fold => { fold.open = box.checked });
});

// Paper cannot be unfolded, so folded tables and answers open for printing.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:is(.rows, .answer):not([open])");
  closed.forEach(fold => { fold.open = true });
  addEventListener("afterprint", () => closed.forEach(fold => { fold.open = false }), { once: true });
});
