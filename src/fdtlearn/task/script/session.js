// One person's log, which the browser keeps so that a reload loses nothing.
import { design, notify } from "./screen.js";

const PREFIX = "fdtlearn ";
const keyOf = (/** @type {string} */ name) => `${PREFIX}${design.plan} ${name.toLowerCase()}`;

/** The name's own rows of the sheet, or else those at its FNV-1a hash. @param {string} name */
function rowsFor(name) {
  const names = Object.keys(design.sheet);
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(name.toLowerCase())) {
    hash = Math.imul(hash ^ byte, 0x01000193) >>> 0;
  }
  const own = names.find((each) => each.toLowerCase() === name.toLowerCase());
  return own ?? names[hash % names.length];
}

/**
 * @param {string} subject
 * @returns {Log}
 */
export function logOf(subject) {
  const { format, format_version, plan, task } = design;
  const session = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const rows = rowsFor(subject);
  const fresh = { format, format_version, plan, task, subject, rows, session };
  try {
    const held = localStorage.getItem(keyOf(subject));
    if (held) return JSON.parse(held);
  } catch {
    // Storage is switched off, which `remember` says.
  }
  return { ...fresh, finished: false, trials: [] };
}

/** @param {Log} log */
export function remember(log) {
  const store = () => localStorage.setItem(keyOf(log.subject), JSON.stringify(log));
  try {
    try {
      store();
    } catch {
      forgetSaved();
      store();
    }
  } catch {
    notify("This browser cannot keep your progress, so do not reload the page.");
  }
}

/** It is safe elsewhere, so it may make room for the next person's. @param {Log} log */
export function markSaved(log) {
  try {
    if (log.finished) localStorage.setItem(`${keyOf(log.subject)}\nsaved`, "");
  } catch {
    // Then it stays.
  }
}

function forgetSaved() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX) && key.endsWith("\nsaved")) {
      localStorage.removeItem(key.split("\n")[0]);
      localStorage.removeItem(key);
    }
  }
}

/**
 * Add one frame or step to each of a trial's columns.
 * @param {Trial} trial
 * @param {Record<string, number | boolean | null>} row
 */
export function record(trial, row) {
  for (const [name, value] of Object.entries(row)) {
    trial[name] ??= [];
    /** @type {unknown[]} */ (trial[name]).push(value);
  }
}
