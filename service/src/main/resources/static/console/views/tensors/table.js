// Lists the columns of a table that is about to be uploaded, and lets the user pick them and say how they are read.

import {ANY_FILE, json, requireReadable, withQuery} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {bytes, counted, number} from "../../core/format.js";
import {Task} from "../../core/task.js";
import {button, checkbox, field, input, select} from "../../widgets/controls.js";
import {busy, muted, notice, row} from "../../widgets/layout.js";
import {failureOf} from "../../widgets/problems.js";

const TEXT_TABLE = /\.(csv|tsv|tab|txt|dat)$/i;
const TYPED_TABLE = /\.(parquet|pq|arrows?|feather|ipc)$/i;

/** The service finds a text table's columns in this much of it. */
const SAMPLE_BYTES = 4 * 2 ** 20;
/** A Parquet or Arrow file must be sent whole to be listed, so a larger one is listed only on request. */
const MAX_LISTED_BYTES = 64 * 2 ** 20;
const MAX_SHOWN = 120;
const MAX_UNSEARCHED = 24;
/** The service, and most proxies, take 8 KiB for the URL and the headers together. */
const MAX_QUERY_LENGTH = 4000;

const CHARSETS = ["windows-1252", "windows-1250", "windows-1251", "Shift_JIS", "GBK", "Big5", "EUC-KR"];
const BARE_TYPES = ["float32", "float16", "bfloat16", "int64", "int32", "uint8"];

/** @type {(file: File) => boolean} */
export const isTable = ({name}) => TEXT_TABLE.test(name) || TYPED_TABLE.test(name);

export class TableDraft {
  /** @type {Task<TableColumn[]>} */
  listing = new Task();
  options = {header: "", separator: "", decimal: "", charset: "", defaultDtype: ""};
  search = "";

  /** @type {TableColumn[]} */
  #columns = [];
  /** @type {Set<number>} */
  #picked = new Set();
  #file;
  #isText;

  /** @param {File} file */
  constructor(file) {
    this.#file = file;
    this.#isText = TEXT_TABLE.test(file.name);
    if (this.#isText || file.size <= MAX_LISTED_BYTES) this.#list();
  }

  /** Lists the columns as the present options give them. If they are as before, so are the picks. */
  #list() {
    this.listing.stop();
    this.listing = new Task();
    this.listing.run(async (signal) => {
      await requireReadable(this.#file);
      const {header, separator, decimal} = this.options;
      const path = withQuery("v1/tables/info", {header, separator, decimal});
      const body = this.#isText ? this.#file.slice(0, SAMPLE_BYTES) : this.#file;
      /** @type {{columns: TableColumn[]}} */
      const {columns} = await json(path, {method: "POST", body, headers: this.#contentType(), signal});
      if (JSON.stringify(columns) !== JSON.stringify(this.#columns)) {
        this.#columns = columns;
        this.#picked = new Set([...columns.keys()].filter((position) => columns[position].numeric));
      }
      return columns;
    });
  }

  /** A .txt or a .dat may hold anything, so the service is left to tell, unless a charset must be named. */
  #contentType() {
    const {charset} = this.options;
    if (charset) return {"Content-Type": `text/csv; charset=${charset}`};
    return /\.[ct]sv$/i.test(this.#file.name) ? {"Content-Type": "text/csv"} : ANY_FILE;
  }

  /**
   * The upload of the picked columns. A list of them that is too long for a URL goes beside the file, as a part.
   *
   * @returns {import("../../core/api.js").Upload}
   */
  request() {
    const {header, separator, decimal, defaultDtype} = this.options;
    const query = {header, separator, decimal, defaultDtype};
    const headers = this.#contentType();
    const columns = this.listing.value && this.#picked.size < this.#columns.length ? this.#pickedNames() : "";
    if (encodeURIComponent(columns).length <= MAX_QUERY_LENGTH) {
      return {query: {...query, columns}, headers, body: this.#file};
    }
    const body = new FormData();
    body.append("columns", columns);
    body.append("table", new Blob([this.#file], {type: headers["Content-Type"]}), this.#file.name);
    return {query, body};
  }

  /** Columns that share a name go by position, unless a position could be taken for another column's name. */
  #pickedNames() {
    const byName = Map.groupBy(this.#columns, ({name}) => name);
    const hasNumbers = this.#columns.some(({name}) => /^\d+$/.test(name));
    const names = this.#columns.map(({name}, position) =>
      byName.get(name)?.length === 1 || hasNumbers ? name : String(position),
    );
    return JSON.stringify(names.filter((_name, position) => this.#picked.has(position)));
  }

  /** @param {Task<unknown>} upload whose refusal goes when a control is changed, and which locks them while it runs */
  controls(upload) {
    const problem = this.listing.problem ?? upload.problem;
    return h(
      "fieldset",
      {class: "stack ruled", "aria-label": "Table", disabled: upload.running, onChange: () => upload.clear()},
      this.#isText && this.#optionFields(problem?.field),
      this.#columnPicker(),
    );
  }

  /** @param {string} [faulty] the option that the service has named as the cause, or the remedy */
  #optionFields(faulty) {
    /** @type {(label: string, name: string, choices: string[], unset?: string) => VNode} */
    const option = (label, name, choices, unset = "detect") =>
      field(label, select(this.options, name, ["", ...choices], unset), {
        refusal: name === faulty ? "This settles it." : undefined,
      });
    return h(
      "div",
      {class: "fields narrow", onChange: () => this.#list()},
      option("Header", "header", ["true", "false"]),
      option("Separator", "separator", ["comma", "semicolon", "tab", "pipe", "space"]),
      option("Decimal mark", "decimal", ["point", "comma"]),
      option("Encoding", "charset", CHARSETS, "Unicode"),
      option("Type", "defaultDtype", BARE_TYPES, "float64"),
    );
  }

  #columnPicker() {
    const {running, problem, value: columns} = this.listing;
    if (running) return busy("Reading its columns…");
    if (problem) return failureOf(this.listing);
    if (!columns) {
      const cost = !this.#isText && ` Listing them sends the file's ${bytes(this.#file.size)} once more.`;
      return row(
        button("List its columns", () => this.#list()),
        muted("All are stored unless you pick some.", cost),
      );
    }
    const sought = this.search.trim().toLowerCase();
    const matches = [...columns.keys()].filter((position) => columns[position].name.toLowerCase().includes(sought));
    const pickAll = () => matches.forEach((position) => columns[position].numeric && this.#picked.add(position));
    const pickNone = () => matches.forEach((position) => this.#picked.delete(position));
    return h(
      "fieldset",
      {class: "stack tight", "aria-label": "Columns"},
      row(
        h("h3", {role: "status"}, `${number(this.#picked.size)} of ${counted(columns.length, "column")}`),
        button(sought ? "Pick these" : "Pick all", pickAll),
        button(sought ? "Leave these out" : "Pick none", pickNone),
      ),
      columns.length > MAX_UNSEARCHED && field("Find columns", input(this, "search", {type: "search"})),
      columns.some(({name}) => name.includes("\uFFFD")) &&
        notice("Some letters of these names are not Unicode. Choose the file's encoding above."),
      h("div", {class: "columns"}, ...matches.slice(0, MAX_SHOWN).map((position) => this.#columnBox(position))),
      matches.length > MAX_SHOWN && h("small", {}, `The first ${MAX_SHOWN} of ${number(matches.length)} are shown.`),
    );
  }

  /** Why the table can't be uploaded as it is picked. */
  get fault() {
    if (!this.listing.value || this.#picked.size > 0) return undefined;
    return this.#columns.some(({numeric}) => numeric) ? "Pick a column." : "No column of this table holds numbers.";
  }

  /** @param {number} position */
  #columnBox(position) {
    const {name, holds, numeric} = this.#columns[position];
    return checkbox(
      [h("span", {class: "wrap"}, name || muted("no name")), " ", h("small", {}, holds)],
      this.#picked.has(position),
      (checked) => (checked ? this.#picked.add(position) : this.#picked.delete(position)),
      {disabled: !numeric},
    );
  }
}
