/** Lets the flake dashboard's search box filter its tests. */
export function setUpTableFilter() {
  const search = document.querySelector("input");
  if (!search) return;
  const rows = [...document.querySelectorAll("[data-test]")].map((row) => ({ row, text: row.textContent?.toLowerCase() ?? "" }));
  search.hidden = false;
  search.addEventListener("input", () => {
    const terms = search.value.toLowerCase().split(/\s+/);
    for (const { row, text } of rows) row.toggleAttribute("hidden", !terms.every((term) => text.includes(term)));
  });
}
