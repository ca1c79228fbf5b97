// Finding concepts by their labels. Case, accents, hyphens, plurals and British spellings make no difference.

let plurals = [];
let spellings = [];

/** Use the store's rules for its language. They are regular expressions, written as in its language file. */
export function useRules(rules) {
  const compiled = (pattern, replacement) => {
    try {
      return [[new RegExp(pattern, "g"), replacement.replace(/\\(\d)/g, "$$$1")]];
    } catch {
      return []; // a user's language file may have a pattern that JavaScript does not know
    }
  };
  plurals = (rules.plurals ?? []).flatMap(([ending, singular]) => compiled(`(?:${ending})$`, singular));
  spellings = (rules.spellings ?? []).flatMap(([before, one, other, after]) =>
    compiled(`(${before})${one}(${after})`, `\\1${other}\\2`),
  );
}

const wordsOf = (text) => text.normalize("NFC").toLowerCase().split(/[\s_–-]+/).filter(Boolean);
const withoutAccents = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "");
const respelled = (text) => spellings.reduce((changed, rule) => changed.replace(...rule), text);
export const plain = (text) => withoutAccents(wordsOf(text).join(" "));

/** All the labels of a concept as one text, such as " gear box \n gearbox ". It is made on the first search. */
function searched(concept) {
  const forms = (name) => [plain(name), respelled(plain(name)), plain(name).replaceAll(" ", "")];
  const names = () => [concept.label, ...(concept.synonyms ?? []), ...(concept.translations ?? [])];
  return (concept.searched ??= ` ${[...new Set(names().flatMap(forms))].join(" \n ")} `);
}

/** The concepts that have every typed word, or its singular. Those that are called exactly that come first. */
export function matching(concepts, text) {
  const wanted = wordsOf(text).map((word) => {
    const singulars = plurals.map((rule) => word.replace(...rule)).filter((one) => one !== word);
    const forms = [word, ...singulars.map((one) => ` ${one} `)].map(withoutAccents);
    return [...new Set([...forms, ...forms.map(respelled)])];
  });
  const found = concepts.filter((one) => wanted.every((forms) => forms.some((form) => searched(one).includes(form))));
  const distance = ({ label, searched }) =>
    label === text ? -2 : `\n${searched}\n`.includes(`\n ${wanted.map(([word]) => word).join(" ")} \n`) ? -1 : label.length;
  return found.map((one) => [distance(one), one]).sort(([one], [other]) => one - other).map(([, one]) => one);
}

/** The concept that a misspelt text most likely means, if any is near enough. */
export function closest(concepts, text) {
  const typed = plain(text);
  let [best, least] = [null, typed.length > 5 ? 3 : 2];
  for (const concept of concepts) {
    for (const name of searched(concept).trim().split(" \n ")) {
      const distance = Math.abs(name.length - typed.length) < least ? editDistance(name, typed) : least;
      if (distance < least) [best, least] = [concept, distance];
    }
  }
  return best;
}

/** Levenshtein's distance. */
function editDistance(one, other) {
  let row = [...Array(other.length + 1).keys()];
  for (let at = 0; at < one.length; at++) {
    const next = [at + 1];
    for (let to = 0; to < other.length; to++) {
      next.push(Math.min(next[to] + 1, row[to + 1] + 1, row[to] + (one[at] !== other[to])));
    }
    row = next;
  }
  return row.at(-1);
}
