// One trial of following a disc. Positions are hundredths of the square's side, from its centre.
import { everyFrame } from "./frames.js";
import { design, make, show } from "./screen.js";
import { record } from "./session.js";

const RADIUS = 4;
const POINTS_A_SECOND = 4;

/** @param {Run} run */
export async function playCursor(run) {
  const { trial } = run;
  const [xs, ys] = run.block.moves.map(positions);
  const canvas = make("canvas", { ariaLabel: "Follow the disc" });
  const listening = new AbortController();
  show(canvas);
  const pointer = watchPointer(canvas, trial, listening.signal);
  paint(canvas, [0, 0], null, "Click or touch the disc to start");
  await new Promise((resolve) => {
    canvas.onpointerdown = () => pointer.at && Math.hypot(...pointer.at) < 2 * RADIUS && resolve(0);
    run.stopped.addEventListener("abort", resolve);
  });
  canvas.className = "running";
  /** @param {number} time */
  function draw(time) {
    // By time and not by frame, so that every screen shows the same motion.
    const index = Math.round((time * design.rate) / 1000);
    if (index >= xs.length) return false;
    const [x, y, at] = [xs[index], ys[index], pointer.at];
    const miss = at ? Math.hypot(at[0] - x, at[1] - y) / RADIUS : 99;
    const seconds = (time - (trial.time.at(-1) ?? 0)) / 1000;
    trial.points += (POINTS_A_SECOND * seconds) / (1 + miss ** 2);
    paint(canvas, [x, y], at, "");
    const [cursor_x, cursor_y] = at ?? [null, null];
    record(trial, { time, target_x: x, target_y: y, cursor_x, cursor_y });
    run.changed(index / xs.length);
    return true;
  }
  await everyFrame(run, draw, listening.signal);
  listening.abort();
}

/** @param {number[]} moves in hundredths */
function positions(moves) {
  let total = 0;
  return moves.map((move) => {
    total += move;
    return total / 100;
  });
}

/**
 * `at` is null while the pointer is out of the window, or the finger is lifted.
 * @param {HTMLCanvasElement} canvas
 * @param {Trial} trial
 * @param {AbortSignal} signal
 */
function watchPointer(canvas, trial, signal) {
  /** @type {{at: number[] | null, absence?: Interruption}} */
  const pointer = { at: null };
  const now = () => trial.time.at(-1) ?? 0;
  /** @param {PointerEvent} event */
  function moved(event) {
    if (!event.isPrimary) return;
    const { left, top, width } = canvas.getBoundingClientRect();
    const pixels = [event.clientX - left, event.clientY - top];
    pointer.at = pixels.map((each) => Math.round((1e4 * each) / width - 5e3) / 100);
    if (pointer.absence) pointer.absence.end = now();
    pointer.absence = undefined;
  }
  /** @param {PointerEvent} event */
  function gone(event) {
    if (!event.isPrimary || !pointer.at) return;
    pointer.at = null;
    pointer.absence = { kind: "pointer left", start: now(), end: null };
    if (trial.time.length) trial.events.push(pointer.absence);
  }
  addEventListener("pointermove", moved, { signal });
  addEventListener("pointerdown", moved, { signal, capture: true });
  document.documentElement.addEventListener("pointerleave", gone, { signal });
  return pointer;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} target
 * @param {number[] | null} cursor
 * @param {string} hint
 */
function paint(canvas, target, cursor, hint) {
  const size = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(size / 100, 0, 0, size / 100, size / 2, size / 2);
  pen.clearRect(-50, -50, 100, 100);
  /** @type {(at: number[], radius: number, colour: string) => void} */
  const disc = ([x, y], radius, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  disc(target, 2.5 * RADIUS, "#ffc25e22"); // It shows round a finger.
  disc(target, RADIUS, "#ffc25e");
  disc(target, 0.5, "#10151d");
  if (cursor) disc(cursor, 1.1, "#2a8fe0");
  Object.assign(pen, { font: "4px system-ui", textAlign: "center", fillStyle: "#e9edf3" });
  pen.fillText(hint, 0, 20);
}
