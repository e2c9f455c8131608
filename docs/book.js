// A click on a figure, or Enter, shows it at full size. Another click, or Escape, puts it away.
function enlargeFigures() {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "enlarged";
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => event.key === "Escape" && dialog.close(); // The theme takes that key otherwise.
  for (const image of document.querySelectorAll("article img")) {
    image.tabIndex = 0;
    image.onkeydown = (event) => event.key === "Enter" && image.click();
    image.onclick = (event) => {
      event.preventDefault();
      dialog.replaceChildren(close, Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
    };
  }
}

// Columns count from the right, since an index cell may span several rows.
const column = (section, n) => [...(section?.rows ?? [])].map((row) => [...row.cells].at(-n)).filter(Boolean);

// A computed table scrolls without its caption. Its numbers align to the right, and its rows' names stay in view.
function arrangeTables() {
  for (const table of document.querySelectorAll("article .cell_output table")) {
    const box = Object.assign(document.createElement("div"), { className: "table-box" });
    table.replaceWith(box);
    box.append(table);
    const body = table.tBodies[0];
    const mark = (n, name) => [...column(body, n), ...column(table.tHead, n)].forEach((c) => c.classList.add(name));
    const first = [...(body?.rows[0]?.cells ?? [])];
    for (let n = 1; n <= first.length; n++) {
      if (column(body, n).every((cell) => /^[-+−]?[\d.,]*%?$/.test(cell.textContent.trim()))) mark(n, "number");
    }
    // The name is the index's innermost level, or else the first column.
    const name = Math.max(first.findLastIndex((cell) => cell.tagName === "TH"), 0);
    if (first.length) mark(first.length - name, "row-name");
  }
}

function cueScrolling() {
  for (const box of document.querySelectorAll("article :is(div, pre, mjx-container)")) {
    if (getComputedStyle(box).overflowX !== "auto") continue;
    const cue = Object.assign(document.createElement("div"), { className: "scroll-cue", ariaHidden: "true" });
    cue.textContent = "scroll for more →";
    const update = () => {
      const goesOn = box.scrollWidth - box.clientWidth - box.scrollLeft > 4;
      box.classList.toggle("goes-on", goesOn);
      cue.style.visibility = goesOn ? "visible" : "hidden";
      if (goesOn && !cue.isConnected) (box.closest("div.math") ?? box).before(cue);
    };
    box.addEventListener("scroll", update);
    new ResizeObserver(() => requestAnimationFrame(update)).observe(box);
  }
}

// Where a page explains the search's words: in a heading, or where they are set in bold, or at least past its opening.
function explanation(marks) {
  const words = new Set(marks.map((mark) => mark.textContent.toLowerCase()));
  const hasAll = (element) => element && [...words].every((word) => element.textContent.toLowerCase().includes(word));
  for (const place of ["h2, h3, h4", "strong, dt", "section section :is(p, li)"]) {
    const mark = marks.find((mark) => !mark.closest("details") && hasAll(mark.closest(place)));
    if (mark) return mark;
  }
  return marks[0];
}

// Sphinx highlights a search's words only where its search is not loaded, and the theme loads that everywhere.
function showSearchWords() {
  SphinxHighlight.highlightSearchWords();
  setTimeout(() => {
    if (location.hash) return;
    const mark = explanation([...document.querySelectorAll("article .highlighted")]);
    mark?.closest("details")?.setAttribute("open", "");
    mark?.scrollIntoView({ block: "center", behavior: "instant" });
  }, 50);
}

// Sphinx takes "kd-tree" for "tree". Pages that have the very phrase come first, and the glossary first of those.
function rankByPhrase([page, , , , score]) {
  const phrase = new URLSearchParams(location.search).get("q").trim().toLowerCase();
  const mentions = (pageTexts[`./${page}.html`] ?? "").toLowerCase().split(phrase).length - 1;
  return score + (mentions && (page === "docs/glossary" ? 1000 : 100 + Math.min(mentions, 20)));
}

// A printed page cannot be clicked, so folded prose, such as a proof, is opened. Folded code stays out.
window.addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("article details:not(.hide)")) fold.open = true;
});

document.addEventListener("DOMContentLoaded", () => {
  enlargeFigures();
  arrangeTables();
  // On a phone, the contents are a drawer over the page, which a chosen link should close.
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close());
  }
  if (typeof pageTexts !== "undefined") {
    // The search page fetches each result for its excerpt. conf.py has given it their texts.
    window.fetch = async (address) => new Response(`<div role="main">${pageTexts[address]}</div>`);
    Scorer.score = rankByPhrase;
  }
});

window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  cueScrolling();
  if (typeof pageTexts === "undefined") showSearchWords();
});
