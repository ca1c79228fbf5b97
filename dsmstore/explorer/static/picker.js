// The dialog that asks for a parent, a synonym, a name or a definition.
import { byId } from "../pages/dom.js";
import { closest, matching } from "../pages/search.js";
import { complete } from "./completing.js";

const SHOWN = 8;
const [dialog, input, title] = ["picker", "picked", "picker-title"].map(byId);
let choices = () => [];
let isAnsweredEarly = false; // whether Enter was pressed before the question was there
const offer = complete(input, async (text) => choices(text.trim()));

/** Open the dialog at once, so that no typed letter is lost. Enter waits until `pick` has asked a question. */
export function openPicker(text = "…") {
  [title.textContent, choices, isAnsweredEarly] = [text, () => [], false];
  input.form.onsubmit = (event) => {
    event.preventDefault();
    isAnsweredEarly = true;
  };
  if (dialog.open) return;
  input.value = "";
  dialog.showModal();
}

/** Ask a question, and give exactly what was typed or chosen to `onAnswer`. An early Enter counts if `wasSeen`. */
export function pick({ question, initial = "", mayBeEmpty = false, options = () => [] }, onAnswer, wasSeen) {
  [title.textContent, choices, input.required] = [question, options, !mayBeEmpty];
  if (!input.value) Object.assign(input, { value: initial }).select();
  input.form.onsubmit = () => onAnswer(input.value.trim());
  if (isAnsweredEarly && wasSeen && dialog.open) input.form.requestSubmit();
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
