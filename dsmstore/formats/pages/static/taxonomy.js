const collator = new Intl.Collator(undefined, { numeric: true });

/** Sort concepts in place. That is quick if they are nearly in order, as they are after a decision. */
export const alphabetical = (concepts) => concepts.sort((one, other) => collator.compare(one.label, other.label));

/**
 * Concepts, linked both ways. A node has its `concept`, its `edges` up, the best first, and its `children`.
 * Its `parent` is the node under which the tree shows it in full, and `size` counts the concepts below it there.
 */
export class Taxonomy {
  constructor(concepts) {
    this.concepts = concepts;
    this.nodes = new Map(concepts.map((concept) => [concept.label, newNode(concept)]));
    for (const node of this.nodes.values()) {
      for (const { hypernym: label } of node.edges) {
        if (!this.nodes.has(label)) this.nodes.set(label, newNode({ label }));
        this.nodes.get(label).children.push(node);
        node.parent ??= this.nodes.get(label);
      }
    }
    this.#cutCycles();
    this.roots = [...this.nodes.values()].filter((node) => !node.parent);
    this.#measure();
    this.roots.sort((one, other) => other.size - one.size);
  }

  /** A thesaurus may have a cycle, and the tree could not reach it from the top. */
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

function newNode(concept) {
  return { concept, label: concept.label, edges: concept.edges ?? [], children: [], parent: null, size: 0 };
}
