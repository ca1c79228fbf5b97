// The saved page: a tree to read, with no review.
import { describe, scrollToCard } from "./concept.js";
import { byId, element, fill } from "./dom.js";
import { useRules } from "./search.js";
import { Taxonomy, alphabetical } from "./taxonomy.js";
import { Tree } from "./tree.js";

const data = JSON.parse(byId("data").textContent);
const tree = new Tree((node, edge) => {
  fill(byId("concept"), describe(node, edge));
  scrollToCard();
});
useRules(data.rules);
tree.show(new Taxonomy(alphabetical(data.concepts)));
fill(byId("concept"), element("p", { class: "empty" }, "Choose a concept to see why it is there."));
