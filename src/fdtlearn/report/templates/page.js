const collator = new Intl.Collator(undefined, { numeric: true });

// A folded explanation names other classes, so sorting and filtering pass over it.
function shownText(cell) {
  return (cell.querySelector("summary") ?? cell).textContent;
}

function sortKey(cell) {
  const value = cell.dataset.value;
  return value === undefined ? shownText(cell) : parseFloat(value.replace("inf", "Infinity"));
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => {
    if (typeof a === "string") return sign * collator.compare(a, b);
    // Missing values go last either way.
    return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * ((a > b) - (a < b));
  });
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

for (const box of document.querySelectorAll("input[data-filters]")) {
  box.addEventListener("input", () => {
    const wanted = box.value.toLowerCase();
    for (const row of document.querySelectorAll(`#${box.dataset.filters} tbody tr`)) {
      row.hidden = ![...row.cells].map(shownText).join(" ").toLowerCase().includes(wanted);
    }
  });
}

for (const button of document.querySelectorAll("button[data-copies]")) {
  button.addEventListener("click", async () => {
    const text = document.getElementById(button.dataset.copies);
    getSelection().selectAllChildren(text);
    await navigator.clipboard.writeText(text.innerText);
    button.textContent = "Copied";
  });
}

// On a narrow screen each row is a list, in which every value carries its heading.
for (const table of document.querySelectorAll("table")) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    [...row.cells].forEach((cell, index) => (cell.dataset.label = headings[index]));
  }
}

// A link to a folded section shows what is inside, and so do Back and paper.
function unfold(id) {
  document.getElementById(decodeURIComponent(id))?.closest("details")?.setAttribute("open", "");
}
const cases = [...document.querySelectorAll("details.case")];
for (const id of [location.hash.slice(1), ...(history.state?.open ?? [])]) unfold(id);
addEventListener("hashchange", () => unfold(location.hash.slice(1)));
for (const link of document.querySelectorAll("a")) {
  link.addEventListener("click", () => {
    const open = cases.filter((each) => each.open).map((each) => each.firstElementChild.id);
    history.replaceState({ open }, "");
    if (link.getAttribute("href").startsWith("#")) unfold(link.hash.slice(1));
  });
}
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open], td details)")];
  for (const section of folded) section.open = true;
  addEventListener("afterprint", () => folded.forEach((section) => (section.open = false)), { once: true });
});
