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

/** Its concepts and edges. */
export function decided(built, decisions) {
  const recent = changes(built.decisions, decisions);
  const keptAs = merged(recent.filter((row) => row.decision === "same"));
  return { concepts: mergedConcepts(built.concepts, keptAs), edges: decidedEdges(built, recent, keptAs) };
}

/** An accepted parent takes the place of a proposed one, and a synonym's children go to the term that is kept. */
function decidedEdges(built, recent, keptAs) {
  const named = new Set(recent.flatMap((row) => [row.hyponym, row.hypernym]));
  const isNamed = (edge) => named.has(edge.hyponym) || named.has(edge.hypernym);
  const affected = built.edges.filter(isNamed);
  const known = byPair([...built.others.filter(isNamed), ...affected]);
  const labels = new Set(built.concepts.map((concept) => concept.label).filter((label) => named.has(label)));
  const accepted = recent
    .filter((row) => row.decision === "accept" && labels.has(row.hyponym))
    .map((row) => ({ ...known.get(keyOf(row)), ...row, score: 1, status: "accepted" }));
  const [settled, placed] = [byPair(recent), new Set(accepted.map((edge) => edge.hyponym))];
  const isDisplaced = (edge) => placed.has(edge.hyponym) || keptAs(edge.hyponym) !== edge.hyponym;
  const standing = affected.filter((edge) => !settled.has(keyOf(edge)) && !(edge.status === "proposed" && isDisplaced(edge)));
  const edges = [...standing, ...accepted]
    .map((edge) => ({ ...edge, hyponym: keptAs(edge.hyponym), hypernym: keptAs(edge.hypernym) }))
    .filter((edge) => edge.hyponym !== edge.hypernym);
  return [...built.edges.filter((edge) => !isNamed(edge)), ...byPair(edges).values()];
}

function mergedConcepts(concepts, keptAs) {
  const gained = Map.groupBy(
    concepts.filter(({ label }) => keptAs(label) !== label),
    ({ label }) => keptAs(label),
  );
  const withSynonyms = (concept) => {
    const names = gained.get(concept.label).flatMap(({ label, synonyms = [] }) => [label, ...synonyms]);
    gained.delete(concept.label);
    return { ...concept, synonyms: [...(concept.synonyms ?? []), ...names] };
  };
  const kept = concepts.filter(({ label }) => keptAs(label) === label);
  const listed = kept.map((concept) => (gained.has(concept.label) ? withSynonyms(concept) : concept));
  return [...listed, ...[...gained.keys()].map((label) => withSynonyms({ label }))];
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
