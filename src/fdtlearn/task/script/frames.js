// A trial's clock, frame by frame, and whatever interrupts it.

const STALLED = 500; // In ms, as when a dialogue is open
const DROPPED = 1.6; // Times the usual length of a frame

/**
 * Call `draw` with each frame's time in ms until it returns false. A long gap stops the clock.
 * @param {Run} run
 * @param {(time: number) => boolean} draw
 * @param {AbortSignal} signal which removes the listeners
 * @returns {Promise<void>}
 */
export function everyFrame({ trial, stopped }, draw, signal) {
  let [origin, time, usual, wasHidden] = [Number.NaN, 0, 0, false];
  /** @param {Interruption["kind"]} kind */
  const note = (kind, more = {}) => trial.events.push({ kind, start: time, end: time, ...more });
  addEventListener("resize", () => note("resized"), { signal });
  const hiding = () => {
    wasHidden ||= document.hidden;
  };
  document.addEventListener("visibilitychange", hiding, { signal });
  return new Promise((resolve) => {
    /** @param {number} now */
    function frame(now) {
      if (stopped.aborted) return resolve();
      if (Number.isNaN(origin)) origin = now;
      const gap = now - origin - time;
      if (wasHidden || gap > STALLED) {
        note(wasHidden ? "hidden" : "stalled", { paused: Math.round(gap - usual) });
        origin += gap - usual;
        wasHidden = document.hidden;
      } else {
        if (usual && gap > DROPPED * usual) note("dropped frames", { end: Math.round(time + gap) });
        usual = usual ? usual + 0.05 * (Math.min(gap, 2 * usual) - usual) : gap;
      }
      time = Math.round(10 * (now - origin)) / 10;
      if (draw(time)) requestAnimationFrame(frame);
      else resolve();
    }
    requestAnimationFrame(frame);
  });
}
