import { byId } from "../pages/dom.js";
import { complete } from "./completing.js";

const SHOWN = 8;
const [dialog, input] = ["picker", "picked"].map(byId);
let choices = () => [];
const offer = complete(input, async (text) => choices(text.trim()), true);

/** Ask for another concept than `node`. `likely` are [label, detail] pairs, for before anything is typed. */
export function pick(title, taxonomy, node, likely) {
  choices = (text) => {
    if (!text) return likely;
    const starts = (other) => other.label.toLowerCase().startsWith(text.toLowerCase());
    const found = taxonomy.matching(text).filter((other) => other !== node);
    found.sort((one, other) => starts(other) - starts(one) || one.label.length - other.label.length);
    const rows = found.slice(0, SHOWN).map((other) => [other.label, other.parent && `under ${other.parent.label}`]);
    return taxonomy.nodes.has(text) ? rows : [...rows, [text, "a new term"]];
  };
  byId("picker-title").textContent = title;
  input.value = "";
  dialog.showModal();
  offer();
  return new Promise((resolve) => {
    input.form.onsubmit = () => resolve(input.value.trim());
    dialog.onclose = () => dialog.open || resolve(null);
  });
}
