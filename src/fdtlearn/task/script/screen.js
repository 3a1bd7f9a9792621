// What is on the page. Text only ever goes in as text.

/** @param {string} selector */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {Design} */
export const design = JSON.parse(part("#design").textContent ?? "");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties).append(...children);
  return element;
}

/** @param {Node[]} nodes */
export const show = (...nodes) => part("main").replaceChildren(...nodes);

/** @param {string} text */
export const notify = (text) => part("#notice").replaceChildren(text);

/**
 * Resolves when its button is pressed, or on an early stop.
 * @param {string} title
 * @param {(string | HTMLElement)[]} lines
 * @param {string} label of the button, if there is one
 * @param {AbortSignal} [stopped]
 * @returns {Promise<unknown>}
 */
export function card(title, lines, label, stopped) {
  return new Promise((resolve) => {
    const body = lines.map((line) => (typeof line === "string" ? make("p", {}, line) : line));
    const buttons = label ? [make("button", { onclick: resolve }, label)] : [];
    show(make("h1", {}, title), ...body, ...buttons);
    (part("main input") ?? buttons[0])?.focus();
    stopped?.addEventListener("abort", resolve);
  });
}

/**
 * @param {number} share of the whole task that is done
 * @param {number} points
 */
export function showProgress(share, points) {
  part("header").hidden = false;
  part("progress").setAttribute("value", String(share));
  part("#score").textContent = `${Math.round(points)} points`;
}
