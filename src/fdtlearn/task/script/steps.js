// One block of a task in steps, from wherever it was left.
import { optionsPanel } from "./options.js";
import { design } from "./screen.js";
import { record } from "./session.js";
import { sliderPanel } from "./slider.js";

// In ms. A slider's outcome stays in view, so its pause only stops a double press.
const FEEDBACK = design.task === "estimate" ? 200 : 600;

/** @param {Run} run */
export async function playSteps(run) {
  const { block, trial, stopped } = run;
  const panel = design.task === "estimate" ? sliderPanel(run) : optionsPanel();
  while (trial.time.length < block.outcomes.length && !stopped.aborted) {
    const [step, began, asking] = [trial.time.length, performance.now(), new AbortController()];
    /** @type {Answer | null} */
    const answer = await new Promise((resolve) => {
      panel.ask(resolve, asking.signal);
      stopped.addEventListener("abort", () => resolve(null), { signal: asking.signal });
    });
    asking.abort();
    if (!answer) return;
    const points = panel.reveal(answer.response, block.outcomes[step]);
    const time = Math.round(performance.now() - began);
    record(trial, { time, stimulus: block.stimulus[step], ...answer });
    record(
      trial,
      design.task === "bandit" ? { reward: points } : { observed: block.outcomes[step] },
    );
    trial.points += points;
    run.changed((step + 1) / block.outcomes.length);
    await new Promise((resolve) => setTimeout(resolve, FEEDBACK));
  }
}
