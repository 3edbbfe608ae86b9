"use strict";
// Shows only the sample papers that have every word typed, whatever its case and accents.
const search = document.getElementById("search");
if (search) {
  const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const papers = Array.from(document.querySelectorAll("article"), (node) => ({ node, text: fold(node.textContent) }));
  const more = document.getElementById("more");
  search.addEventListener("input", () => {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    for (const { node, text } of papers) {
      node.hidden = !words.every((word) => text.includes(word));
    }
    if (more) {
      more.open = more.classList.toggle("searching", words.length > 0);
    }
    const found = papers.filter(({ node }) => !node.hidden).length;
    document.getElementById("found").value = words.length ? `${found} of ${papers.length} papers` : "";
  });
  document.getElementById("finder").hidden = false;
}
