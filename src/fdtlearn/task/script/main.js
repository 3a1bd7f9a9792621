// The course of a session: a name, instructions, practice, trials with breaks, and saving.
import { playCursor } from "./cursor.js";
import { NAME_TAKEN, download, findOutlet, sent } from "./saving.js";
import { card, design, make, notify, part, showProgress } from "./screen.js";
import { logOf, markSaved, remember } from "./session.js";
import { playSteps } from "./steps.js";

const LONGEST_NAME = 100;
const isCursor = design.task === "cursor";
const play = isCursor ? playCursor : playSteps;

/** @type {(block: Block, order: number) => Trial} */
const emptyTrial = ({ condition }, order) => ({
  order,
  condition,
  points: 0,
  events: [],
  time: [],
});
const pointsIn = (/** @type {Log} */ log) => log.trials.reduce((sum, t) => sum + t.points, 0);

/**
 * @param {Outlet} outlet
 * @param {string} given
 * @returns {Promise<Log>}
 */
async function signIn(outlet, given) {
  const field = make("input", { type: "text", maxLength: LONGEST_NAME, ariaLabel: "Name or code" });
  field.onkeydown = (event) =>
    event.key === "Enter" && setTimeout(() => part("main button").click());
  if (!given) await card("Welcome", ["Type the name or code that you were given.", field], "Next");
  const name = (given || field.value).trim().slice(0, LONGEST_NAME);
  if (!name) return signIn(outlet, "");
  const log = logOf(name);
  if ((await outlet.send?.(JSON.stringify(log)).catch((status) => status)) === NAME_TAKEN) {
    notify("Someone has already used that name. Please type another.");
    return signIn(outlet, "");
  }
  notify("");
  return log;
}

/**
 * @param {Outlet} outlet
 * @param {Log} log
 * @param {AbortSignal} stopped
 */
async function runTrials(outlet, log, stopped) {
  const blocks = design.sheet[log.rows];
  const last = log.trials.at(-1);
  // A block in steps goes on from its next step. A walk that was cut short is kept as it is.
  const isOpen = !isCursor && last && last.time.length < blocks[last.order - 1].outcomes.length;
  const first = (last?.order ?? 0) - Number(Boolean(isOpen));
  await card(last ? "Welcome back" : "What to do", design.instructions, last ? "Next" : "Practise");
  showProgress(first / blocks.length, pointsIn(log));
  if (!last) {
    const block = design.practice;
    await play({ block, trial: emptyTrial(block, 0), changed() {}, stopped });
  }
  for (let n = first; n < blocks.length && !stopped.aborted; n++) {
    const said = n ? `You have ${Math.round(pointsIn(log))} points. Rest if you like.` : "";
    const lines = [said || "That was the practice. Now your points count."];
    await card(`Round ${n + 1} of ${blocks.length}`, lines, "Start", stopped);
    const trial = log.trials.find((each) => each.order === n + 1) ?? emptyTrial(blocks[n], n + 1);
    /** @param {number} share */
    const changed = (share) => {
      if (!log.trials.includes(trial)) log.trials.push(trial);
      showProgress((n + share) / blocks.length, pointsIn(log));
      if (!isCursor) remember(log);
    };
    if (!stopped.aborted) await play({ block: blocks[n], trial, changed, stopped });
    remember(log);
    await sent(outlet, log);
  }
  log.finished = !stopped.aborted;
  remember(log);
}

/**
 * @param {Outlet} outlet
 * @param {Log} log
 */
async function finish(outlet, log) {
  part("header").hidden = true;
  const score = `You scored ${Math.round(pointsIn(log))} points.`;
  if (await sent(outlet, log)) {
    markSaved(log);
    card("Thank you", [score, "Your answers are saved. One moment…"], "");
    const report = await outlet.finish?.().catch(() => "");
    const link = report
      ? make("a", { href: report }, "See your result")
      : "You may close this page.";
    return card("Thank you", [score, "Your answers are saved.", link], "");
  }
  await card(
    "Thank you",
    [score, "Save your answers, and give the file to whoever asked."],
    "Save",
  );
  download(log);
  markSaved(log);
  const again = make("button", { onclick: () => download(log) }, "Save it again");
  const onward = design.completion ? [make("a", { href: design.completion }, "Finish")] : [];
  return card("Thank you", [score, "The file is among your downloads.", ...onward, again], "");
}

const outlet = await findOutlet();
const named = outlet.query.PROLIFIC_PID ?? outlet.query.subject ?? outlet.query.participant;
const log = await signIn(outlet, named ?? decodeURIComponent(location.hash.slice(1)));
// So that a reload knows whose session this is
history.replaceState(null, "", `#${encodeURIComponent(log.subject)}`);
const stopping = new AbortController();
part("#stop").onclick = () => confirm("Stop now, and save what you have done?") && stopping.abort();
addEventListener("pagehide", () => remember(log));
document.addEventListener("visibilitychange", () => document.hidden && remember(log));
if (!log.finished) await runTrials(outlet, log, stopping.signal);
history.replaceState(null, "", location.href.split("#")[0]);
await finish(outlet, log);
