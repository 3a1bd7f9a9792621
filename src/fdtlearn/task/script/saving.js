// Where a log goes: to JATOS, to `fdtlearn task --serve`, or to a file that is downloaded.
import { design, make, notify } from "./screen.js";

export const NAME_TAKEN = 409;

/** @returns {Promise<Outlet>} */
export async function findOutlet() {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  if (location.pathname.includes("/publix/") && (await loaded("jatos.js"))) {
    await new Promise((resolve) => jatos.onLoad(() => resolve(null)));
    return {
      query: jatos.urlQueryParameters,
      send: async (text) => jatos.submitResultData(text),
      async finish() {
        if (design.completion) jatos.endStudyAndRedirect(design.completion);
        else jatos.endStudy();
        return undefined;
      },
    };
  }
  if (!("served" in query && location.hostname === "127.0.0.1")) return { query };
  return {
    query,
    send: (text) => post("save", text),
    async finish() {
      const analysed = post("finish", "");
      if (design.completion) location.assign(design.completion);
      return analysed;
    },
  };
}

/** @param {string} src */
const loaded = (src) =>
  new Promise((resolve) => {
    const [onload, onerror] = [() => resolve(true), () => resolve(false)];
    document.head.append(make("script", { src, onload, onerror }));
  });

/**
 * @param {string} path
 * @param {string} body
 */
async function post(path, body) {
  const reply = await fetch(path, { method: "POST", body });
  if (!reply.ok) throw reply.status;
  return reply.text();
}

/**
 * Whether it arrived. The whole log is sent each time, so one success mends all earlier failures.
 * @param {Outlet} outlet
 * @param {Log} log
 */
export async function sent(outlet, log) {
  try {
    await outlet.send?.(JSON.stringify(log));
    if (outlet.send) notify("");
    return Boolean(outlet.send);
  } catch {
    notify("Your answers could not be sent, but this page still has them.");
    return false;
  }
}

/** @param {Log} log */
export function download(log) {
  const file = new Blob([`${JSON.stringify(log)}\n`], { type: "application/json" });
  const name = log.subject.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "subject";
  make("a", { href: URL.createObjectURL(file), download: `${name}.fdtlearn.json` }).click();
}
