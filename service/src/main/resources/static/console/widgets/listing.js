// A list that the service searches and gives a page at a time, with the chosen item beside it.

import {withQuery} from "../core/api.js";
import {h, reveal} from "../core/dom.js";
import {live} from "../core/live.js";
import {isName} from "../core/names.js";
import {linkTo} from "../core/route.js";
import {button, field, input} from "./controls.js";
import {card} from "./layout.js";
import {loaded, unknownLink} from "./problems.js";

const PAGE_SIZE = 20;

export class Listing {
  search = "";

  /** @type {string[]} */
  #cursors = [];
  #filtered = "";
  #kind;

  /** @param {string} kind the view's name, which is also the route's and that of the reply's list */
  constructor(kind) {
    this.#kind = kind;
  }

  /** @param {string} label */
  searchField(label) {
    return field(label, input(this, "search", {type: "search", maxLength: 128}));
  }

  /** @type {(filters: Record<string, string>, draw: (items: any[]) => Child) => Child} */
  page(filters, draw) {
    const filtered = JSON.stringify(filters);
    if (filtered !== this.#filtered) this.#cursors = [];
    this.#filtered = filtered;

    const cursors = this.#cursors;
    const path = withQuery(`v1/${this.#kind}`, {...filters, limit: PAGE_SIZE, cursor: cursors.at(-1)});
    const resource = live(path, {slot: this.#kind});
    const isPastTheEnd = resource.data?.[this.#kind].length === 0;
    if (isPastTheEnd && !resource.superseded && cursors.length) {
      cursors.pop();
      return this.page(filters, draw);
    }
    return loaded(resource, (reply) =>
      // An empty reply to another query says nothing of this one.
      isPastTheEnd && resource.superseded ? null : [draw(reply[this.#kind]), this.#pager(reply.nextCursor)],
    );
  }

  /** @param {string} [next] */
  #pager(next) {
    const cursors = this.#cursors;
    const forward = () => next && !cursors.includes(next) && cursors.push(next);
    return (
      (cursors.length > 0 || next) &&
      h(
        "div",
        {class: "row end"},
        h("small", {}, `Page ${cursors.length + 1}`),
        button("Previous page", () => cursors.pop(), {"aria-disabled": !cursors.length}),
        button("Next page", forward, {"aria-disabled": !next}),
      )
    );
  }

  /** @type {(id: string, text: string, chosen: string) => VNode} */
  link(id, text, chosen) {
    const current = id === chosen ? "true" : null;
    const breakable = text.split(/(?<=\.)/).map((part, index) => [index > 0 && h("wbr"), part]);
    return h("a", {class: "item wrap", href: linkTo(this.#kind, id), title: id, "aria-current": current}, breakable);
  }

  /**
   * The card of the chosen item. It is fetched by itself, so it stays whatever the list shows.
   *
   * @type {(noun: string, id: string, path: string, draw: (item: any) => Child) => Child}
   */
  detail(noun, id, path, draw) {
    if (!id) return null;
    const resource = isName(id) ? live(path, {slot: `${noun} ${id}`}) : undefined;
    const isUnknown = !resource || resource.problem?.status === 404;
    const close = h("a", {class: "close", href: linkTo(this.#kind)}, "Close");
    const hasCome = isUnknown || resource.data || resource.problem;
    return h(
      "div",
      {key: id, class: "detail", tabIndex: -1, ref: hasCome ? reveal : null},
      isUnknown ? unknownLink(noun, id, close) : card(null, close, loaded(resource, draw)),
    );
  }
}
