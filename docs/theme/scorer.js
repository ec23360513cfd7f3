// Sphinx's usual weights. First comes a page whose title has the words, the shortest title first.
// Then come the glossary and the lessons, the manual, and last the API.
var Scorer = {
  score: ([page, title, anchor, description, score]) => {
    if (page.startsWith("docs/api/")) return score;
    const stemmer = new Stemmer();
    const stems = (text) => splitQuery(text.toLowerCase()).map((word) => stemmer.stemWord(word));
    const wanted = stems(new URLSearchParams(location.search).get("q") ?? "");
    const named = stems(title);
    const isPage = !title.includes(" > "); // a section's title follows that of its page
    if (isPage && wanted.every((word) => named.includes(word))) return 1000 - named.length;
    const parts = ["docs/glossary", "notebooks/"];
    return score + (parts.some((part) => page.startsWith(part)) ? 200 : 100);
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
