// The saved page: a tree to read, with no review.
import { describe } from "./concept.js";
import { byId, element, fill } from "./dom.js";
import { Taxonomy, alphabetical } from "./taxonomy.js";
import { Tree } from "./tree.js";

const tree = new Tree((node, edge) => fill(byId("concept"), describe(node, edge)));
tree.show(new Taxonomy(alphabetical(JSON.parse(byId("data").textContent))));
fill(byId("concept"), element("p", { class: "empty" }, "Choose a concept to see why it is there."));
