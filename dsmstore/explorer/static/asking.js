// Sending requests to the server, and showing that one is under way or has failed.
import { element, fill } from "../pages/dom.js";

// Move the token from the address to local storage. Then no bookmark holds it, and other tabs can use it.
const first = new URL(location);
if (first.searchParams.has("token")) {
  localStorage.setItem("token", first.searchParams.get("token"));
  first.searchParams.delete("token");
  history.replaceState(null, "", first);
}

export const given = (name) => new URLSearchParams(location.search).get(name);

/** This page's parameters, with some changes. A null leaves one out. */
export function changed(changes) {
  const parameters = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) parameters.delete(name);
    else parameters.set(name, value);
  }
  return `?${parameters}`;
}

export async function ask(path, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The explorer does not answer. Is dsmstore ui still running?");
  });
  if (response.status >= 500) throw new Error("The explorer failed. Its terminal has the details.");
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export const askJson = async (path, options) => (await ask(path, options)).json();

export function showWaiting(box, text = "Loading") {
  return fill(box, element("p", { class: "waiting", role: "status" }, text)).firstChild;
}

export function showError(box, error, retry) {
  const again = retry && element("button", { type: "button", onclick: retry }, "Try again");
  fill(box, element("div", { class: "error", role: "alert" }, element("p", {}, error.message), again));
}

/** Fetch a file and hand it to the browser. `box` shows how that goes. */
export async function download(box, name, path, options) {
  showWaiting(box, `Writing ${name}`);
  try {
    const href = URL.createObjectURL(await (await ask(path, options)).blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    fill(box);
  } catch (error) {
    if (error.name === "AbortError") fill(box);
    else showError(box, error);
  }
}

export const isTyping = (event) => event.target.matches("input, textarea, select");
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
