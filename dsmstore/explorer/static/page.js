// What every screen does: it fills its parts from its address, and keeps the two in step.
import { byId } from "../pages/dom.js";
import { ask, askJson, changed, given, hasModifier, isTyping, showError, showWaiting } from "./asking.js";
import { complete } from "./completing.js";

const loading = new WeakMap(); // each part's latest request

/** Fetch a part's HTML. The server escapes all text in it, and the page's policy would run no script in it. */
export async function load(part) {
  loading.get(part)?.abort();
  if (part.closest("details:not([open])")) return part.replaceChildren();
  if (part.dataset.needs && !given(part.dataset.needs)) return part.closest("dialog").close();
  const request = new AbortController();
  loading.set(part, request);
  part.setAttribute("aria-busy", true);
  if (!part.childElementCount) showWaiting(part);
  if (part.closest("dialog:not([open])")) part.closest("dialog").showModal();
  try {
    part.innerHTML = await (await ask(`parts/${part.dataset.part}${location.search}`, request)).text();
  } catch (error) {
    if (error.name === "AbortError") return;
    showError(part, error, () => load(part));
  }
  part.removeAttribute("aria-busy");
}

function loadAll(butFor) {
  for (const part of document.querySelectorAll("[data-part]")) if (part !== butFor) load(part);
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-reloads], a[data-opens]");
  if (!link || hasModifier(event) || event.shiftKey) return;
  event.preventDefault();
  // Other parts may have changed the address since this link was drawn, so only what it changes is taken.
  const part = link.dataset.opens ? byId(link.dataset.opens).querySelector("[data-part]") : link.closest("[data-part]");
  const wanted = new URL(link.href).searchParams;
  const names = (link.dataset.reloads ?? "link context").split(" ");
  history.replaceState(null, "", changed(Object.fromEntries(names.map((name) => [name, wanted.get(name)]))));
  if (link.dataset.opens) part.replaceChildren();
  await load(part);
  if (link.dataset.reloads) part.querySelector(`[data-reloads="${names[0]}"]`)?.focus({ preventScroll: true });
});

byId("behind")?.addEventListener("close", ({ target }) => {
  if (!target.open) history.replaceState(null, "", changed({ link: null, context: null, sentences: null }));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-switches]")) return;
  history.replaceState(null, "", changed({ [target.name]: target.value }));
  keep(target.name, target.value);
  dispatchEvent(new Event("switched"));
  loadAll(target.closest("[data-part]"));
});

/** Carry a switch to the links and forms that were drawn before it changed. */
function keep(name, value) {
  for (const link of document.querySelectorAll(".top a, .question a")) {
    const address = new URL(link.href);
    address.searchParams.set(name, value);
    link.href = address;
  }
  for (const form of document.querySelectorAll("form[action]")) {
    const field = form.elements[name] ?? form.appendChild(document.createElement("input"));
    Object.assign(field, { type: "hidden", name, value });
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || isTyping(event) || hasModifier(event)) return;
  event.preventDefault();
  byId("search").focus();
});

for (const input of document.querySelectorAll(".completing input:not([data-own-choices])")) {
  complete(input, async (prefix) => {
    return prefix.trim() ? askJson(`completions${changed({ prefix, query: null })}`) : [];
  });
}
loadAll();
