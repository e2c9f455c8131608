// A click on a figure, or Enter, shows it at full size. Another click, or Escape, puts it away.
function enlargeFigures() {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "enlarged";
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => event.key === "Escape" && dialog.close(); // The theme takes that key otherwise.
  for (const image of document.querySelectorAll("article img")) {
    image.tabIndex = 0;
    image.onkeydown = (event) => event.key === "Enter" && image.click();
    image.onclick = (event) => {
      event.preventDefault();
      dialog.replaceChildren(Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
    };
  }
}

// In a computed table, a column of numbers aligns to the right, with its heading.
function alignNumbers() {
  for (const table of document.querySelectorAll("article .cell_output table")) {
    // Columns count from the right, since an index cell may span several rows.
    const column = (section, n) => [...(section?.rows ?? [])].map((row) => [...row.cells].at(-n)).filter(Boolean);
    for (let n = 1; n <= (table.tBodies[0]?.rows[0]?.cells.length ?? 0); n++) {
      const cells = column(table.tBodies[0], n);
      if (cells.every((cell) => /^[-+−]?[\d.,]*%?$/.test(cell.textContent.trim()))) {
        [...cells, ...column(table.tHead, n)].forEach((cell) => cell.classList.add("number"));
      }
    }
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

// Sphinx highlights a search's words only where its search is not loaded, and the theme loads that everywhere.
function showSearchWords() {
  SphinxHighlight.highlightSearchWords();
  setTimeout(() => {
    const first = document.querySelector("article .highlighted");
    first?.closest("details")?.setAttribute("open", "");
    if (!location.hash) first?.scrollIntoView({ block: "center", behavior: "instant" });
  }, 50);
}

document.addEventListener("DOMContentLoaded", () => {
  enlargeFigures();
  alignNumbers();
  // On a phone, the contents are a drawer over the page, which a chosen link should close.
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close());
  }
  if (typeof pageTexts !== "undefined") {
    // The search page fetches each result for its excerpt. conf.py has given it their texts.
    window.fetch = async (address) => new Response(`<div role="main">${pageTexts[address]}</div>`);
  }
});

window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  cueScrolling();
  if (typeof pageTexts === "undefined") showSearchWords();
});
