// A taxonomy that was built a while ago, as the decisions since then leave it.

export const keyOf = ({ hyponym, hypernym }) => `${hyponym}\n${hypernym}`;

const byPair = (decisions) => new Map(decisions.map((row) => [keyOf(row), row]));

/** The rows of a sheet that lead from some decisions to others. */
export function changes(from, to) {
  const [old, wanted] = [byPair(from), byPair(to)];
  const isReplaced = (row) => wanted.has(keyOf(row));
  const undone = from.filter((row) => !isReplaced(row)).map((row) => ({ ...row, decision: "undo" }));
  return [...undone, ...to.filter((row) => old.get(keyOf(row))?.decision !== row.decision)];
}

/** Whether one of the decisions that it was built on has been taken back. Then only building it again will do. */
export function isOutdated(built, decisions) {
  const now = byPair(decisions);
  return built.decisions.some((row) => now.get(keyOf(row))?.decision !== row.decision);
}

/** Its concepts and edges. An accepted parent takes the place of a proposed one. */
export function decided(built, decisions) {
  const recent = changes(built.decisions, decisions);
  if (!recent.length) return built;
  const of = (kind) => recent.filter((row) => row.decision === kind);
  const labels = new Set(built.concepts.map((concept) => concept.label));
  const keptAs = merged(of("same"));
  const known = new Map([...built.others, ...built.edges].map((edge) => [keyOf(edge), edge]));
  const accepted = of("accept")
    .filter((row) => labels.has(row.hyponym))
    .map((row) => ({ ...known.get(keyOf(row)), ...row, score: 1, status: "accepted" }));
  const [settled, placed] = [byPair(recent), new Set(accepted.map((edge) => edge.hyponym))];
  const stands = (edge) => edge.status !== "proposed" || !(placed.has(edge.hyponym) || keptAs(edge.hyponym) !== edge.hyponym);
  const edges = [...accepted, ...built.edges.filter((edge) => !settled.has(keyOf(edge)) && stands(edge))]
    .map((edge) => ({ ...edge, hyponym: keptAs(edge.hyponym), hypernym: keptAs(edge.hypernym) }))
    .filter((edge) => edge.hyponym !== edge.hypernym);
  const concepts = new Map();
  for (const concept of built.concepts) if (keptAs(concept.label) === concept.label) concepts.set(concept.label, concept);
  for (const { label, synonyms = [] } of built.concepts.filter((concept) => !concepts.has(concept.label))) {
    const kept = concepts.get(keptAs(label)) ?? { label: keptAs(label) };
    concepts.set(kept.label, { ...kept, synonyms: [...(kept.synonyms ?? []), label, ...synonyms] });
  }
  return { concepts: [...concepts.values()], edges: [...byPair(edges).values()] };
}

/** A function from a label to the one that stands for it and its synonyms. */
function merged(rows) {
  const into = new Map();
  const keptAs = (label) => (into.has(label) ? keptAs(into.get(label)) : label);
  for (const row of rows) {
    if (keptAs(row.hyponym) !== keptAs(row.hypernym)) into.set(keptAs(row.hyponym), keptAs(row.hypernym));
  }
  return keptAs;
}
