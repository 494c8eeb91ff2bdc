// What the explorer's pages cannot do alone: completion, sorting, and choices that apply at once.
// It writes no markup, so a corpus's text cannot become any.

/**
 * Offers the commonest words that start with the last word of a field.
 * @param {HTMLInputElement} field
 */
async function complete(field) {
  const typed = field.value;
  const last = typed.split(/[ |]/).at(-1) ?? "";
  const page = new URLSearchParams(location.search);
  const query = new URLSearchParams({ word: last, model: page.get("model") ?? "" });
  const ask = () => fetch(`/api/complete?${query}`).then((reply) => (reply.ok ? reply.json() : []));
  // Leaving the page breaks a request off, and then there is nothing to offer.
  /** @type {string[]} */
  const words = last ? await ask().catch(() => []) : [];
  // An answer may come after that for a later key.
  if (field.value === typed) {
    const before = typed.slice(0, typed.length - last.length);
    field.list?.replaceChildren(...words.map((word) => new Option("", before + word)));
  }
}

/**
 * Sorts a table by a column, or the other way if it is so sorted. Numbers start with the largest.
 * @param {HTMLTableCellElement} heading
 * @param {HTMLTableSectionElement} body
 */
function sort(heading, body) {
  const isNumeric = heading.classList.contains("number");
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumeric;
  /** @param {HTMLTableRowElement} row */
  const text = (row) => {
    const cell = row.cells[heading.cellIndex];
    return cell.querySelector("[data-order]")?.getAttribute("data-order") ?? cell.textContent ?? "";
  };
  /** @param {HTMLTableRowElement} row */
  const number = (row) => parseFloat(text(row).replaceAll(",", "")) || 0;
  const rows = [...body.rows].sort((a, b) => {
    const order = isNumeric ? number(a) - number(b) : text(a).localeCompare(text(b));
    return isAscending ? order : -order;
  });
  body.append(...rows);
  heading.parentElement?.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
  heading.ariaSort = isAscending ? "ascending" : "descending";
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.matches(".sortable") ? table.querySelectorAll("th") : []) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sort(heading, table.tBodies[0]));
    heading.append(button);
  }
}

for (const field of document.querySelectorAll("input")) {
  if (field.list) {
    field.addEventListener("input", () => complete(field));
  }
}

// The page comes back at the section of the choice that was made.
for (const controls of document.querySelectorAll(".controls")) {
  controls.addEventListener("change", () => {
    const form = document.forms[0];
    form.action = `${location.pathname}#${controls.closest("section")?.id}`;
    form.requestSubmit();
  });
}

// Empty fields would only lengthen the address.
document.forms[0]?.addEventListener("formdata", ({ formData }) => {
  for (const name of new Set(formData.keys())) {
    const filled = formData.getAll(name).filter((value) => value !== "");
    formData.delete(name);
    filled.forEach((value) => formData.append(name, value));
  }
});
