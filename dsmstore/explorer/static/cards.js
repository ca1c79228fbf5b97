// Drawing the cards of the Taxonomy screen. An `item` is one thing to review, as the server's queue lists it.
import { describe, evidence, named, statement } from "../pages/concept.js";
import { byId, counted, element, fill } from "../pages/dom.js";

const QUEUED = 6; // rows of the queue in sight
const CHILDREN = 10; // shown on the card of a concept with no parent
const KINDS = { top: "top concept", edge: "edge", synonym: "synonym", unplaced: "unplaced term", group: "obvious group" };

const chip = (onclick, title, ...content) => element("button", { type: "button", class: "chip", title, onclick }, ...content);
const chips = (title, all) => all.length > 0 && element("p", { class: "chips" }, title && element("small", {}, title), all);
const isMixed = (group) => group.members.some(([, parent]) => parent !== group.term);

export const edgeOf = (node, item) => node?.edges.find((edge) => edge.hypernym === item.other);

export function drawItem(item, node, onChoose) {
  if (item.kind === "synonym") {
    const claim = [named("hyponym", item.term), " is the same as ", named("hypernym", item.other)];
    const effect = element("p", { class: "hint" }, `If you accept, they become one concept, called “${item.other}”.`);
    return [statement(claim, "proposed", item.score.toFixed(2)), evidence(item), effect];
  }
  if (item.kind === "group") return drawGroup(item, onChoose);
  if (item.other) return describe(node, edgeOf(node, item));
  const largest = node.children.toSorted((one, other) => other.size - one.size).slice(0, CHILDREN);
  const below = largest.map(({ label }) => chip(() => onChoose(label), null, label));
  return [...describe(node), chips(`${counted(node.size, "concept")} below it`, below)];
}

/** A group's `members` are [term, parent] pairs. */
function drawGroup(group, onChoose) {
  const [these, mixed] = [`These ${group.members.length} terms are kinds of `, isMixed(group)];
  const members = group.members.map(([term, parent]) =>
    chip(() => onChoose(term, parent), null, term, mixed && [" → ", named("hypernym", parent)]),
  );
  return [
    statement([these, mixed ? "the terms in their names" : named("hypernym", group.term)]),
    evidence({ origin: "spelling", evidence: "Their names say so. Click one to review it by itself." }),
    chips("", members),
  ];
}

export function drawNotFound(text, meant, onChoose) {
  const link = meant && element("a", { class: "more", href: `?${new URLSearchParams({ term: meant })}` }, meant);
  const start = chip(onChoose, null, "Go to the queue");
  return [statement(`“${text}” was not found`), element("p", {}, link && ["Did you mean ", link, "? "], start)];
}

/** A concept's other likely parents, a sentence that uses it, its past decisions, and links to the other screens. */
export function drawDetails(item, { others = [], decided = [], usage = [] }, onMove, onTakeBack) {
  const link = (path, parameters, text) => element("a", { href: `${path}?${new URLSearchParams(parameters)}` }, text);
  const parents = others.map((one, at) => {
    const [key, score] = [element("kbd", {}, `${at + 1}`), element("small", {}, one.score.toFixed(2))];
    return Object.assign(chip((event) => onMove(one.hypernym, event), one.evidence, key, ` ${one.hypernym} `, score), { id: `parent-${at + 1}` });
  });
  const past = decided.map((one) => chip((event) => onTakeBack(one, event), "Undo this", `${one.text} ×`));
  const pair = item.other && link("/pair", { hyponym: item.term, hypernym: item.other }, "See the pair");
  const links = element("p", { class: "links" }, link("/word", { word: item.term }, "See the word"), pair);
  const quotes = usage.map(({ before, word, after }) => {
    const start = before.length > 80 ? `…${before.slice(-80).replace(/^\S*/, "")}` : before;
    return element("blockquote", {}, element("small", {}, "In the text: "), start, element("mark", { class: "hyponym" }, word), after);
  });
  return [chips("Or under", parents), ...quotes, chips("Decided", past), links];
}

/** The queue's rows around `place`, and how much is left. */
export function drawQueue({ queue, decisions }, taxonomy, place, isShown, onChoose) {
  const hadFocus = byId("queue").contains(document.activeElement);
  const first = Math.max(0, Math.min(place - 1, queue.length - QUEUED));
  const rows = queue.slice(first, first + QUEUED).map((item, at) => {
    const sign = element("small", {}, item.kind === "synonym" ? " = " : " → ");
    const subject = item.members ? counted(item.members.length, "term") : item.term;
    const other = item.members ? (isMixed(item) ? "several parents" : item.term) : item.other;
    const score = item.kind === "edge" && edgeOf(taxonomy.nodes.get(item.term), item).score.toFixed(2);
    const attributes = { type: "button", "aria-current": isShown(item), onclick: () => onChoose(first + at) };
    const button = element("button", attributes, element("span", {}, subject, other && [sign, other]), element("small", {}, score || KINDS[item.kind]));
    return element("li", {}, button);
  });
  fill(byId("queue"), rows.length ? rows : element("li", { class: "empty" }, "Nothing is left to review."));
  if (hadFocus) byId("queue").querySelector("[aria-current=true]")?.focus({ preventScroll: true });
  byId("progress").textContent = `${queue.length.toLocaleString("en")} to go, ${counted(decisions, "decision")}`;
  const sections = Object.entries(KINDS).map(([kind, noun]) => {
    const count = queue.reduce((sum, item) => sum + (item.kind === kind), 0);
    return count > 0 && chip(() => onChoose(queue.findIndex((item) => item.kind === kind)), "Go to these", counted(count, noun));
  });
  fill(byId("sections"), sections);
}
