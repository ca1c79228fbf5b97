import { element } from "./dom.js";

/** What is known of a concept, and of one of its edges if it has any. */
export function describe(node, edge) {
  const name = (role, label) => element("b", { class: role }, label);
  const claim = edge ? [" is a kind of ", name("hypernym", edge.hypernym)] : [" has no parent"];
  const verdict = edge?.status === "proposed" ? edge.score.toFixed(2) : edge?.status;
  const piece = ([text, role]) => (role ? element("mark", { class: role }, text) : text);
  const source = edge?.document && element("cite", {}, " ", edge.document);
  const others = node.edges.filter((other) => other !== edge).map((other) => other.hypernym);
  return [
    element(
      "div",
      { class: "statement" },
      element("p", {}, name("hyponym", node.label), claim),
      edge && element("strong", { class: edge.status }, verdict),
    ),
    node.definition && element("p", {}, node.definition),
    edge?.pieces && element("blockquote", {}, edge.pieces.map(piece), source),
    edge?.evidence && element("p", { class: "muted" }, edge.evidence),
    chips("Also called", node.synonyms),
    chips("Also under", others),
  ];
}

function chips(title, labels) {
  const each = labels.flatMap((label) => [" ", element("span", { class: "chip" }, label)]);
  return labels.length > 0 && element("p", {}, element("small", {}, title), each);
}
