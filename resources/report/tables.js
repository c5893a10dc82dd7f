// Tables sort by a click on a heading, and filter by the words typed above them.
for (const figure of document.querySelectorAll("figure.table")) {
  const body = figure.querySelector("tbody");
  const headings = [...figure.querySelectorAll("th")];
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const number = (cell) => Number(cell.dataset.n.replace("inf", "Infinity"));
  const compare = (a, b) =>
    "n" in a.dataset && "n" in b.dataset ? number(a) - number(b) : byText(a.textContent, b.textContent);

  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const empty = (row) => row.cells[column].textContent === "";
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const rows = [...body.rows].sort(
        (a, b) => empty(a) - empty(b) || sign * compare(a.cells[column], b.cells[column]),
      );
      body.append(...rows);
    }),
  );

  figure.querySelector("input")?.addEventListener("input", ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const row of body.rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
}
