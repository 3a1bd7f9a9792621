// Predict the next outcome on a slider.
import { make, show } from "./screen.js";

const KEY_STEP = 0.2; // Sds of the outcomes; five times as far with Shift

/**
 * @param {Run} run
 * @returns {Panel}
 */
export function sliderPanel({ block, trial }) {
  const ends = { min: String(-block.reach), max: String(block.reach), step: "0.01" };
  const slider = make("input", { type: "range", ...ends, ariaLabel: "Your prediction" });
  const [guess, dot] = ["guess", "dot"].map((className) => make("i", { className, hidden: true }));
  const feedback = make("p", { className: "feedback" }, "Where will the next dot land?");
  const confirm = make("button", {}, "Confirm");
  const marks = make("div", { className: "marks" }, guess, dot);
  show(feedback, make("div", { className: "line" }, marks, slider), confirm);
  /** @type {(mark: HTMLElement, value: number) => void} */
  const place = (mark, value) => {
    mark.hidden = false;
    mark.style.left = `${50 + (50 * value) / block.reach}%`;
  };
  slider.valueAsNumber = 0;
  let touched = false;
  slider.oninput = () => {
    touched = true;
  };
  slider.onkeydown = (event) => {
    const way = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    if (!way) return;
    event.preventDefault();
    slider.valueAsNumber += way * KEY_STEP * (event.shiftKey ? 5 : 1);
    touched = true;
  };
  /** @type {Panel} */
  const panel = {
    ask(done, signal) {
      const answer = () => {
        done({ response: slider.valueAsNumber, touched });
        touched = false;
      };
      slider.focus();
      confirm.addEventListener("click", answer, { signal });
      slider.addEventListener("keydown", (e) => e.key === "Enter" && !e.repeat && answer(), {
        signal,
      });
    },
    reveal(response, outcome) {
      const points = Math.round(10 / (1 + ((response - outcome) / 2) ** 2));
      place(guess, response);
      place(dot, outcome);
      feedback.textContent = `+${points}`;
      return points;
    },
  };
  const last = /** @type {number[] | undefined} */ (trial.response)?.at(-1);
  if (last !== undefined) {
    slider.valueAsNumber = last; // As it was before the reload
    panel.reveal(last, block.outcomes[trial.time.length - 1]);
  }
  return panel;
}
