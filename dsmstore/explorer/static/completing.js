import { element, fill } from "../pages/dom.js";

let boxes = 0;

/**
 * Make an input a combobox. `choices` gives [text, detail] pairs for what has been typed.
 * Enter sends what was typed, unless an arrow key has marked a choice. Returns a function that shows the choices now.
 */
export function complete(input, choices) {
  const list = element("ul", { id: `choices-${boxes++}`, class: "choices", role: "listbox", hidden: "" });
  const settings = { role: "combobox", "aria-controls": list.id, "aria-autocomplete": "list", "aria-expanded": false };
  for (const [name, value] of Object.entries(settings)) input.setAttribute(name, value);
  Object.assign(input, { autocomplete: "off", spellcheck: false });
  input.after(list);
  let [shown, place, asked] = [[], -1, 0];

  function show(found, chosen = -1) {
    [shown, place] = [found, chosen];
    const options = shown.map(([text, detail], at) => {
      const attributes = { id: `${list.id}-${at}`, role: "option", "aria-selected": at === place };
      const onmousedown = (event) => take(text, event);
      return element("li", { ...attributes, onmousedown }, element("span", {}, text), element("small", {}, detail));
    });
    fill(list, options).hidden = !shown.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", options[place]?.id ?? "");
  }

  function close() {
    asked++;
    show([]);
  }

  function take(text, event) {
    event.preventDefault();
    input.value = text;
    close();
    if ("submits" in input.dataset) input.form.requestSubmit();
  }

  async function offer() {
    const turn = ++asked;
    const found = await choices(input.value).catch(() => []); // what was typed can still be sent
    if (turn === asked) show(found);
  }

  input.addEventListener("input", () => {
    show(shown); // a choice that was marked for the earlier text must not win over the new text
    offer();
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && shown.length) {
      event.preventDefault();
      show(shown, place < 0 && step < 0 ? shown.length - 1 : (place + step + shown.length) % shown.length);
    } else if (event.key === "Enter" && place >= 0 && !event.isComposing) take(shown[place][0], event);
    else if (event.key === "Escape") close();
  });
  return offer;
}
