// Reads the names of a kernel's parameters from its source, and the lines at fault from what the service said of it.

/** @import {Mark} from "../../widgets/editor.js" */

const MAX_MARKS = 50;
const MAX_MESSAGE = 400;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;
const TYPE_WORD = /^(?:const|volatile|__restrict(?:__)?|(?:un)?signed|bool|char|short|int|long|float|double)$/;

/** The compiler's `kernel.cu(5): error: ...`. */
const DIAGNOSTIC = /^kernel\.cu\((\d+)\): (.*?(error|warning).*)/;
/** The `kernel.cu:5` of a failed assert, or of the sanitizer. */
const PLACE = /\bkernel\.cu:(\d+)/g;
/** The start of an indented line of the sanitizer, which goes on with the report above it. */
const CONTINUATION = /\n=+ {2,}/g;

/**
 * The compiler reports types alone. Where the declaration can't be read, as behind a macro, the names are arg1 and so on.
 *
 * @type {(source: string, entry: string, count: number) => string[]}
 */
export function parameterNames(source, entry, count) {
  const kernel = entry.split("<")[0].match(/\w+$/)?.[0];
  const declaration = new RegExp(String.raw`__global__[^;{]*?\b${kernel}\s*\(([^;{]*)\)\s*\{`);
  const list = source.replace(COMMENT, " ").match(declaration)?.[1] ?? "";
  const parameters = list.replace(/<[^()]*?>|\[.*?\]|\(.*?\)|=[^,]*/g, " ").split(",");
  const names = parameters.map((parameter) => parameter.trim().match(/[\s*&](\w+)$/)?.[1] ?? "");
  const areRead = new Set(names).size === count && names.length === count;
  return Array.from({length: count}, (_, at) =>
    areRead && names[at] && !TYPE_WORD.test(names[at]) ? names[at] : `arg${at + 1}`,
  );
}

/**
 * The messages that name a line of the source. Many threads may report one fault, so a line gets only its first.
 *
 * @type {(...texts: (string | undefined)[]) => Mark[]}
 */
export function marksIn(...texts) {
  const lines = texts.flatMap((text) => text?.replace(CONTINUATION, " ").split("\n") ?? []);
  const byLine = Map.groupBy(lines.flatMap(marksOf), ({line}) => line);
  const chosen = [...byLine.values()].map((all) => all.find(({severity}) => severity === "error") ?? all[0]);
  return chosen.slice(0, MAX_MARKS);
}

/** @type {(text: string) => Mark[]} */
function marksOf(text) {
  const [, line, message, severity] = text.match(DIAGNOSTIC) ?? [];
  if (line) return [{line: Number(line), severity: severity === "error" ? "error" : "warning", message}];
  return [...text.matchAll(PLACE)].map(([, line]) => ({
    line: Number(line),
    severity: "error",
    message: text.replace(/^=+ |^launch: /, "").slice(0, MAX_MESSAGE),
  }));
}
