const collator = new Intl.Collator(undefined, { numeric: true });

// A folded explanation names other classes, so sorting passes over it.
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

// What the reader has done to the page outlives a reload, and a visit to a figure.
const remember = (changes) => history.replaceState({ ...history.state, ...changes }, "");

const headings = [...document.querySelectorAll(".sortable th")];
for (const place of history.state?.sorts ?? []) sortBy(headings[place]);
headings.forEach((heading, place) => {
  heading.addEventListener("click", () => {
    sortBy(heading);
    remember({ sorts: [...(history.state?.sorts ?? []), place] });
  });
});

function filterSubjects(text) {
  const wanted = text.trim();
  const rows = [...document.querySelectorAll("#subject-table tbody tr")];
  for (const row of rows) {
    const parts = [...row.querySelectorAll(".label, .verdict, .name, summary .caution, td > .caution")];
    const own = parts.map((each) => each.textContent).join(" ").toLowerCase();
    row.hidden = !wanted.toLowerCase().split(/\s+/).every((word) => own.includes(word));
  }
  // A subject has a row in each of its groups.
  const count = (some) => new Set(some.map((row) => row.cells[0].textContent)).size.toLocaleString("en");
  const shown = rows.filter((row) => !row.hidden);
  const found = shown.length
    ? `Filtered by “${wanted}”: ${count(shown)} of the ${count(rows)} subjects.`
    : `No subject matches “${wanted}”.`;
  document.getElementById("matches").textContent = wanted && found;
}

const filter = document.getElementById("filter");
filter?.addEventListener("input", () => {
  filterSubjects(filter.value);
  remember({ filter: filter.value });
});
if (filter && history.state?.filter) filterSubjects((filter.value = history.state.filter));

for (const button of document.querySelectorAll("button[data-copies]")) {
  button.addEventListener("click", async () => {
    const text = document.getElementById(button.dataset.copies);
    getSelection().selectAllChildren(text);
    await navigator.clipboard.writeText(text.innerText);
    button.textContent = "Copied";
  });
}

for (const image of document.querySelectorAll("figure img")) {
  image.addEventListener("click", () => image.classList.toggle("enlarged"));
}

// On a narrow screen each row is a list, in which every value carries its heading.
for (const table of document.querySelectorAll("table")) {
  const labels = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    [...row.cells].forEach((cell, index) => (cell.dataset.label = labels[index]));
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
    remember({ open });
    const state = history.state;
    if (!link.getAttribute("href").startsWith("#")) return;
    unfold(link.hash.slice(1));
    addEventListener("hashchange", () => remember(state), { once: true });
  });
}
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open], td details)")];
  for (const section of folded) section.open = true;
  addEventListener("afterprint", () => folded.forEach((section) => (section.open = false)), { once: true });
});
