// The search and the filters of the index. They are kept in its address, so that Back and links keep them.
"use strict";

/**
 * @param {HTMLFormElement} form Each field but `search` is named after an attribute `data-…` of the rows.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLElement} count
 */
function enableFilters(form, rows, count) {
  const fields = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...form.querySelectorAll("[name]")]);
  const [search, ...filters] = fields;
  const texts = rows.map((row) => `${row.textContent} ${row.dataset.words}`.toLowerCase());

  /** @returns {void} */
  function showMatches() {
    const words = search.value.toLowerCase().split(/\s+/);
    const chosen = filters.filter((filter) => filter.value);
    rows.forEach((row, index) => {
      const passes = chosen.every((filter) => row.dataset[filter.name] === filter.value);
      row.hidden = !(passes && words.every((word) => texts[index].includes(word)));
    });
    const shown = rows.filter((row) => !row.hidden).length;
    count.textContent = shown > 0 ? `Showing ${shown} of ${rows.length}.` : "No finding matches.";
  }

  /** @returns {void} */
  function applyChange() {
    showMatches();
    const query = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
    history.replaceState(null, "", `?${query}`);
  }

  form.addEventListener("input", applyChange);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    fields.forEach((field) => (field.value = ""));
    applyChange();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });

  const asked = new URLSearchParams(location.search);
  fields.forEach((field) => (field.value = asked.get(field.name) || ""));
  form.hidden = false;
  showMatches();
}

const [form, body, count] = ["filters", "rows", "count"].map((id) => document.getElementById(id));
// A site without findings has none of these.
if (form instanceof HTMLFormElement && body instanceof HTMLTableSectionElement && count) {
  enableFilters(form, [...body.rows], count);
}
