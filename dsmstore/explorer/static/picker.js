// The dialog that asks for a parent, a synonym, a name or a definition.
import { byId } from "../pages/dom.js";
import { closest, matching } from "../pages/search.js";
import { complete } from "./completing.js";

const SHOWN = 8;
const [dialog, input, title] = ["picker", "picked", "picker-title"].map(byId);
let choices = () => [];
let openings = 0;
const offer = complete(input, async (text) => choices(text.trim()));

/**
 * Open the dialog at once, so that no typed letter is lost. Enter locks the answer until `pick` has asked a question.
 * Returns a function that says whether this opening is still on the screen.
 */
export function openPicker(text = "…") {
  const opening = ++openings;
  [title.textContent, choices, input.readOnly] = [text, () => [], false];
  input.form.onsubmit = (event) => {
    event.preventDefault();
    input.readOnly = true;
  };
  if (!dialog.open) {
    input.value = "";
    dialog.showModal();
  }
  return () => dialog.open && opening === openings;
}

/** Ask a question, and give exactly what was typed or chosen to `onAnswer`. An early Enter counts if `wasSeen`. */
export function pick({ question, initial = "", mayBeEmpty = false, options = () => [] }, onAnswer, wasSeen) {
  const isAnsweredEarly = input.readOnly;
  [title.textContent, choices, input.required, input.readOnly] = [question, options, !mayBeEmpty, false];
  if (!input.value) Object.assign(input, { value: initial }).select();
  input.form.onsubmit = () => onAnswer(input.value.trim());
  if (isAnsweredEarly && wasSeen) input.form.requestSubmit();
  else offer();
}

/** Options that are other concepts than `node`. `likely` are [label, detail] pairs, shown until something is typed. */
export function otherConcepts(taxonomy, node, likely) {
  return (text) => {
    if (!text) return likely();
    const found = matching(taxonomy.concepts, text).filter((concept) => concept !== node.concept);
    const meant = found.length ? null : closest(taxonomy.concepts, text);
    const rows = found.slice(0, SHOWN).map(({ label, edges }) => [label, edges && `under ${edges[0].hypernym}`]);
    return meant ? [[meant.label, "did you mean this?"]] : rows;
  };
}
