const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Concepts, linked both ways. A node has its `edges` up, the best first, and its `children`.
 * Its `parent` is where the tree shows it in full, and `size` counts the concepts that are there below it.
 */
export class Taxonomy {
  constructor({ concepts, edges }) {
    this.nodes = new Map(concepts.map((concept) => [concept.label, newNode(concept)]));
    for (const edge of edges) {
      const [child, parent] = [edge.hyponym, edge.hypernym].map((label) => this.#node(label));
      child.edges.push(edge);
      child.parent ??= parent;
    }
    for (const node of this.nodes.values()) {
      for (const edge of node.edges) this.nodes.get(edge.hypernym).children.push(node);
    }
    this.#cutCycles();
    this.roots = [...this.nodes.values()].filter((node) => !node.parent);
    this.#measure();
    this.roots.sort((one, other) => other.size - one.size);
  }

  /** The nodes with a label or a synonym that contains some text. */
  matching(text) {
    const wanted = text.toLowerCase();
    return [...this.nodes.values()].filter((node) => node.searched.includes(wanted));
  }

  /** The edges that lead up from a concept, all the way. */
  edgesAbove(label) {
    const edges = new Set(this.nodes.get(label)?.edges);
    for (const edge of edges) for (const next of this.nodes.get(edge.hypernym).edges) edges.add(next);
    return [...edges];
  }

  #node(label) {
    if (!this.nodes.has(label)) this.nodes.set(label, newNode({ label }));
    return this.nodes.get(label);
  }

  /** A thesaurus may have a cycle, and nothing on it would be reached from the top. */
  #cutCycles() {
    const walks = new Map();
    for (const start of this.nodes.values()) {
      let node = start;
      for (; node && !walks.has(node); node = node.parent) walks.set(node, start);
      if (node && walks.get(node) === start) node.parent = null;
    }
  }

  #measure() {
    const downwards = [...this.roots];
    for (const node of downwards) {
      for (const child of node.children) if (child.parent === node) downwards.push(child);
    }
    for (const node of downwards.reverse()) if (node.parent) node.parent.size += node.size + 1;
  }
}

/** Children keep the order of the concepts, so that is sorted once. */
export function alphabetical(data) {
  return { ...data, concepts: data.concepts.toSorted((one, other) => collator.compare(one.label, other.label)) };
}

function newNode({ label, synonyms = [], definition, isFixed = false }) {
  const searched = [label, ...synonyms].join("\n").toLowerCase();
  return { label, synonyms, definition, isFixed, searched, edges: [], children: [], parent: null, size: 0 };
}
