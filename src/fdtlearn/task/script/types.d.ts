/** One trial as planned. A cursor's has `moves`, and one in steps has the rest. */
interface Block {
  condition: string;
  moves: number[][];
  stimulus: number[];
  outcomes: number[];
  reach: number;
}

interface Design {
  format: string;
  format_version: number;
  plan: string;
  task: "cursor" | "estimate" | "choices" | "bandit";
  sheet: Record<string, Block[]>;
  practice: Block;
  rate: number;
  instructions: string[];
  completion: string;
}

/** Its times are on the trial's clock, which stands still for `paused` ms. */
interface Interruption {
  kind: "hidden" | "stalled" | "resized" | "pointer left" | "dropped frames";
  start: number;
  end: number | null;
  paused?: number;
}

/** One trial as it happened. Each of its further keys is a column, as long as `time`. */
interface Trial {
  order: number;
  condition: string;
  points: number;
  events: Interruption[];
  time: number[];
  [column: string]: unknown;
}

interface Log {
  format: string;
  format_version: number;
  plan: string;
  task: string;
  subject: string;
  rows: string;
  session: string;
  finished: boolean;
  trials: Trial[];
}

/** `changed` is called when the trial has more in it, and `stopped` fires on an early stop. */
interface Run {
  block: Block;
  trial: Trial;
  changed(share: number): void;
  stopped: AbortSignal;
}

interface Answer {
  response: number;
  touched?: boolean;
}

/** Takes one step's answer, then shows its outcome and gives the points. */
interface Panel {
  ask(done: (answer: Answer) => void, signal: AbortSignal): void;
  reveal(response: number, outcome: number): number;
}

/** Where a log goes. `finish` may give the address of a report. */
interface Outlet {
  query: Record<string, string>;
  send?: (text: string) => Promise<unknown>;
  finish?: () => Promise<string | undefined>;
}

declare const jatos: {
  onLoad(then: () => void): void;
  urlQueryParameters: Record<string, string>;
  submitResultData(text: string): PromiseLike<unknown>;
  endStudy(): unknown;
  endStudyAndRedirect(url: string): unknown;
};
