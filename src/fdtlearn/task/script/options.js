// Choose one of two shapes. The left one is 1, and the right one 0.
import { design, make, show } from "./screen.js";

/** @returns {Panel} */
export function optionsPanel() {
  const [left, right] = ["●", "▲"].map((shape) => make("button", {}, shape));
  const buttons = [right, left];
  const feedback = make("p", { className: "feedback", role: "status" });
  const isBandit = design.task === "bandit";
  const question = make("p", {}, isBandit ? "Which will pay?" : "Which comes next?");
  show(question, make("div", { className: "options" }, left, right), feedback);
  return {
    ask(done, signal) {
      feedback.textContent = "";
      for (const [response, button] of buttons.entries()) {
        button.className = "";
        button.addEventListener("click", () => done({ response }), { signal });
      }
      /** @param {KeyboardEvent} event */
      function pressed(event) {
        const response = ["ArrowRight", "ArrowLeft"].indexOf(event.key);
        if (response >= 0 && !event.repeat) done({ response });
      }
      addEventListener("keydown", pressed, { signal });
    },
    reveal(response, outcome) {
      const isRight = response === outcome;
      buttons[response].classList.add("chosen");
      if (isRight || !isBandit) buttons[outcome].classList.add("won");
      feedback.textContent = isRight ? "+1" : "0";
      return Number(isRight);
    },
  };
}
