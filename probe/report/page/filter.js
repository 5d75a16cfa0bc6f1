// Hides whatever lacks one of the words typed. Trouble always stays in sight.
const filter = document.getElementById("filter");
const gridRows = new Map(
  [...document.querySelectorAll("tr[data-finding]")].map((row) => [row.dataset.finding, row]),
);
const items = [...document.querySelectorAll("section:not(.trouble, .notes, .survivors), .survivors tr")].map(
  (node) => ({
    node,
    text: node.textContent.toLowerCase(),
  }),
);

filter.hidden = items.length === 0;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const { node, text } of items) {
    node.hidden = !words.every((word) => text.includes(word));
    gridRows.get(node.id)?.toggleAttribute("hidden", node.hidden);
  }
  document.getElementById("no-match").hidden = items.some(({ node }) => !node.hidden);
});
