import { byId, counted, element, fill } from "./dom.js";
import { closest, matching } from "./search.js";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10; // drawn above and below those in sight
const OPEN_AT_FIRST = 800; // a tree with no more concepts than this starts unfolded

/** The pane of tree_pane.html. It draws only the rows in sight, so its speed does not depend on the tree's size. */
export class Tree {
  #box = byId("tree");
  #sheet = this.#box.appendChild(element("div", { role: "none" }));
  #filter = byId("filter");
  #open = new Set(); // labels, so that it outlasts a change of taxonomy
  #toggledInSearch = new Map(); // whether each label is open, once the user has said
  #matches = null; // during a search, the nodes that match, the best first
  #found = null; // the matches and all above them
  #above = null; // only those above them
  #rows = [];
  #cursor = -1;
  #taxonomy;
  #onSelect;

  /** `onSelect` is given a node, and the edge by which it was reached. */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#box.addEventListener("scroll", () => this.#draw());
    this.#box.addEventListener("click", (event) => this.#click(event));
    this.#box.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#draw()).observe(this.#box);
    this.#filter.addEventListener("input", () => this.#search());
    this.#filter.addEventListener("keydown", (event) => this.#enter(event));
    byId("unfold").addEventListener("click", () => this.#foldAll(false));
    byId("fold").addEventListener("click", () => this.#foldAll(true));
  }

  show(taxonomy) {
    const isNew = (label) => (this.#taxonomy ? !this.#taxonomy.nodes.has(label) : taxonomy.nodes.size <= OPEN_AT_FIRST);
    for (const label of taxonomy.nodes.keys()) if (isNew(label)) this.#open.add(label);
    if (taxonomy.roots.length === 1) this.#open.add(taxonomy.roots[0].label);
    this.#taxonomy = taxonomy;
    this.#match();
    this.#layOut();
  }

  /** The row that an element belongs to, if any. */
  rowAt(target) {
    return this.#rows[target.closest?.(".node")?.dataset.place];
  }

  /** Unfold down to a node, and bring it into sight. A search that would hide it is cleared. */
  reveal(node) {
    if (this.#found && !this.#found.has(node) && !this.#rows.some((row) => row.node === node)) {
      this.#filter.value = "";
      this.#match();
    }
    for (let above = node.parent; above; above = above.parent) this.#setOpen(above, true);
    this.#layOut();
    this.#moveTo(this.#rows.findIndex((row) => row.node === node && !row.isRepeated), true);
  }

  #search() {
    const selected = this.#rows[this.#cursor]?.node;
    this.#toggledInSearch.clear();
    this.#box.scrollTop = 0;
    this.#match();
    if (selected && !this.#found) this.reveal(selected);
    else this.#layOut();
  }

  #match() {
    const [text, { concepts, nodes }] = [this.#filter.value.trim(), this.#taxonomy];
    this.#matches = text ? matching(concepts, text).map(({ label }) => nodes.get(label)) : null;
    this.#above = new Set(this.#matches?.map((node) => node.parent));
    for (const node of this.#above) if (node) this.#above.add(node.parent);
    this.#found = this.#matches && new Set([...this.#matches, ...this.#above]);
    const total = counted(nodes.size, "concept");
    byId("tally").textContent = text ? `${this.#matches.length.toLocaleString("en")} of ${total}` : total;
  }

  /** A search opens the way down to each match, and the best match itself. */
  #isOpen(node) {
    if (!this.#found) return this.#open.has(node.label);
    return this.#toggledInSearch.get(node.label) ?? (this.#above.has(node) || node === this.#matches[0]);
  }

  #setOpen(node, isOpen) {
    if (this.#found) this.#toggledInSearch.set(node.label, isOpen);
    if (!this.#found || isOpen) this.#open[isOpen ? "add" : "delete"](node.label);
  }

  #foldAll(isFolded) {
    for (const node of this.#taxonomy.nodes.values()) this.#setOpen(node, !isFolded);
    this.#layOut();
  }

  /** A concept with several parents is under each, but unfolds only under the first. */
  #layOut() {
    const selected = this.#rows[this.#cursor];
    const matches = new Set(this.#matches);
    const isFiltered = (above) => this.#found && (!above || (this.#above.has(above) && !matches.has(above)));
    const shown = (nodes, above) => (isFiltered(above) ? nodes.filter((node) => this.#found.has(node)) : nodes);
    const waiting = shown(this.#taxonomy.roots).map((node) => ({ node, above: null, depth: 0 })).reverse();
    this.#rows = [];
    while (waiting.length) {
      const row = waiting.pop();
      row.isRepeated = row.above !== row.node.parent;
      const children = row.isRepeated ? [] : shown(row.node.children, row.node);
      row.isOpen = children.length ? this.#isOpen(row.node) : null;
      this.#rows.push(row);
      if (!row.isOpen) continue;
      for (const node of children.toReversed()) waiting.push({ node, above: row.node, depth: row.depth + 1 });
    }
    const isSelected = (row) => row.node.label === selected.node.label && row.above?.label === selected.above?.label;
    this.#cursor = selected ? this.#rows.findIndex(isSelected) : -1;
    this.#sheet.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  #draw() {
    if (!this.#taxonomy) return;
    const first = Math.max(0, Math.floor(this.#box.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const rows = this.#rows.slice(first, first + Math.ceil(this.#box.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    const nothing = !this.#rows.length && this.#drawNoMatch();
    fill(this.#sheet, rows.map((row, place) => this.#drawRow(row, first + place)), nothing);
    this.#box.setAttribute("aria-activedescendant", this.#cursor < 0 ? "" : `row-${this.#cursor}`);
  }

  #drawNoMatch() {
    const meant = this.#found && closest(this.#taxonomy.concepts, this.#filter.value);
    const onclick = (event) => {
      event.preventDefault();
      this.#filter.value = meant.label;
      this.#search();
      this.#selectBest();
    };
    const offer = meant && [" Did you mean ", element("a", { href: "#", onclick }, meant.label), "?"];
    return element("p", { class: "empty" }, "No concept matches.", offer);
  }

  #drawRow(row, place) {
    const edge = edgeOf(row);
    const state = { proposed: edge?.score.toFixed(2), accepted: "✓" }[edge?.status];
    const attributes = {
      id: `row-${place}`,
      class: row.isRepeated ? "node repeated" : "node",
      role: "treeitem",
      "data-place": place,
      "aria-level": row.depth + 1,
      "aria-expanded": row.isOpen,
      "aria-selected": place === this.#cursor,
      style: `top: ${place * ROW_HEIGHT}px; --depth: ${row.depth}`,
    };
    return element(
      "div",
      attributes,
      element("span", { class: "twist" }),
      element("span", { class: "label" }, row.node.label),
      row.isOpen !== null && row.node.size > 0 && element("small", {}, row.node.size.toLocaleString("en")),
      state && element("span", { class: `state ${edge.status}`, title: edge.status }, state),
    );
  }

  #moveTo(place, centres = false) {
    this.#cursor = place;
    const [top, { scrollTop, clientHeight }] = [place * ROW_HEIGHT, this.#box];
    const nearest = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    if (place >= 0 && nearest !== scrollTop) this.#box.scrollTop = centres ? top - clientHeight / 2 : nearest;
    this.#draw();
  }

  #select(place) {
    if (!this.#rows.length) return;
    this.#moveTo(Math.max(0, Math.min(place, this.#rows.length - 1)));
    this.#onSelect(this.#rows[this.#cursor].node, edgeOf(this.#rows[this.#cursor]));
  }

  #toggle(row) {
    if (row.isRepeated) return this.reveal(row.node);
    this.#setOpen(row.node, !row.isOpen);
    this.#layOut();
  }

  #click({ target, detail: clicks }) {
    const place = target.closest(".node")?.dataset.place;
    if (place === undefined) return;
    if (target.matches(".twist") || clicks === 2) this.#toggle(this.#rows[place]);
    else this.#select(Number(place));
  }

  #press(event) {
    const [place, row] = [this.#cursor, this.#rows[this.#cursor]];
    const page = Math.floor(this.#box.clientHeight / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (event.altKey || event.ctrlKey || event.metaKey || event.target !== this.#box) return;
    if (event.key in steps) this.#select(place + steps[event.key]);
    else if (!row) return;
    else if (event.key === "Enter" || event.key === " ") this.#toggle(row);
    else if (event.key === "ArrowRight") row.isOpen ? this.#select(place + 1) : this.#toggle(row);
    else if (event.key === "ArrowLeft") row.isOpen ? this.#toggle(row) : this.#selectAbove(place);
    else return;
    event.preventDefault();
  }

  #selectAbove(place) {
    const { above } = this.#rows[place];
    if (above) this.#select(this.#rows.findLastIndex((row, at) => at < place && row.node === above && !row.isRepeated));
  }

  /** From the search box to the best match. */
  #enter(event) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    if (this.#rows.length) this.#selectBest();
    else this.#sheet.querySelector("a")?.focus();
  }

  #selectBest() {
    if (this.#matches) this.reveal(this.#matches[0]);
    this.#select(this.#cursor);
    this.#box.focus({ preventScroll: true }); // on a narrow screen, the page scrolls to the card instead
  }
}

function edgeOf({ node, above }) {
  return node.edges.find((edge) => edge.hypernym === above?.label);
}
