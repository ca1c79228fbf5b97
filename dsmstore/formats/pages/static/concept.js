import { byId, element } from "./dom.js";

const ORIGINS = {
  text: "From the text",
  spelling: "From the spelling",
  lexicon: "From the prior’s lexicon",
  model: "From the prior’s model",
};

export const named = (role, label) => element("b", { class: role }, label);

/** The large first line of a card, with a score or a status at its right. */
export function statement(content, status, verdict = status) {
  const aside = verdict && element("strong", { class: status }, verdict);
  return element("div", { class: "statement" }, element("p", {}, content), aside);
}

/** Where the evidence for an edge comes from, and what it is. */
export function evidence({ origin, evidence: text }) {
  const source = ORIGINS[origin] && element("span", { class: "origin" }, `${ORIGINS[origin]}. `);
  return (source || text) && element("p", { class: "muted" }, source, text);
}

/** What is known of a concept, and of one of its edges if it has any. */
export function describe({ concept, edges, children }, edge) {
  const place = children.length || concept.isConfirmed ? " is at the top level" : " has no parent";
  const claim = edge ? [" is a kind of ", named("hypernym", edge.hypernym)] : [place];
  const status = edge?.status ?? (concept.isConfirmed && "accepted");
  const piece = ([text, role]) => (role ? element("mark", { class: role }, text) : text);
  const cite = (source) => source && element("cite", {}, " ", source);
  const isQuoted = edge?.pieces?.map(([text]) => text).join("") === concept.definition;
  return [
    statement([named("hyponym", concept.label), ...claim], status, status === "proposed" ? edge.score.toFixed(2) : status),
    edge && evidence(edge),
    edge?.pieces && element("blockquote", {}, edge.pieces.map(piece), cite(edge.document)),
    concept.definition && !isQuoted && element("p", {}, element("small", {}, "Definition "), concept.definition, cite(concept.source)),
    concept.isAdded && element("p", { class: "muted" }, `“${concept.label}” was added to group other concepts.`),
    chips("Also called", concept.synonyms ?? []),
    chips("Also under", edges.filter((other) => other !== edge).map((other) => other.hypernym)),
  ];
}

function chips(title, labels) {
  const each = labels.flatMap((label) => [" ", element("span", { class: "chip" }, label)]);
  return labels.length > 0 && element("p", {}, element("small", {}, title), each);
}

/** Bring the card's first line into sight. It waits a frame, since Firefox first scrolls to the last letter typed. */
export function scrollToCard() {
  requestAnimationFrame(() => byId("concept").firstElementChild.scrollIntoView({ block: "nearest" }));
}
