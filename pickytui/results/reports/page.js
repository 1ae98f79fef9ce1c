// A column's title sorts its table. A second click reverses the order.
for (const button of document.querySelectorAll(".rows th button")) {
  button.addEventListener("click", () => {
    const head = button.parentElement, body = head.closest("table").tBodies[0];
    const sign = head.ariaSort === "ascending" ? -1 : 1, byNumber = head.classList.contains("n");
    const compare = byNumber ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
    const keyed = [...body.rows].map(row => {
      const cell = row.cells[head.cellIndex];
      return [byNumber ? Number(cell.dataset.n ?? -1) : cell.textContent, row];
    });
    for (const other of head.parentElement.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    body.replaceChildren(...keyed.sort((a, b) => sign * compare(a[0], b[0])).map(pair => pair[1]));
  });
}
