// Asks before anything is destroyed or replaced.

import {Component, h, redraw} from "../core/dom.js";
import {describeTensor, findTensor} from "../core/names.js";
import {guardedButton} from "./controls.js";

/**
 * @typedef {object} Question
 * @property {string} title names what is at stake
 * @property {string} detail says what will be lost
 * @property {string} verb the text of the button that goes ahead
 */

/**
 * A dialog that is open for as long as it is drawn, and then gives the focus back.
 *
 * @extends {Component<{label: string, dismiss: () => void, children?: Child}>}
 */
export class Modal extends Component {
  get #dialog() {
    return /** @type {HTMLDialogElement} */ (this.base);
  }

  componentDidMount() {
    this.#dialog.showModal();
  }

  componentWillUnmount() {
    this.#dialog.close();
  }

  render() {
    const {label, dismiss, children} = this.props;
    return h("dialog", {"aria-label": label, onCancel: dismiss}, children);
  }
}

/** @type {(Question & {answer: (yes: boolean) => void})[]} */
const unanswered = [];

/** @type {(question: Question) => Promise<boolean>} */
export const ask = (question) =>
  new Promise((answer) => {
    unanswered.push({...question, answer});
    redraw();
  });

/** The safe answer has the focus, so a stray Enter destroys nothing. */
export function questionDialog() {
  const [question] = unanswered;
  if (!question) return null;
  const answer = (/** @type {boolean} */ yes) => () => unanswered.shift()?.answer(yes);
  return h(
    Modal,
    {key: question, label: question.title, dismiss: answer(false)},
    h("h2", {class: "wrap"}, question.title),
    h("p", {class: "wrap"}, question.detail),
    h(
      "div",
      {class: "row end"},
      guardedButton("No, keep it", answer(false), {autofocus: true}),
      guardedButton(question.verb, answer(true), {class: "danger"}),
    ),
  );
}

/**
 * Asks about those of `names` that are taken. The write must then hold each name to the version that this gives, or to
 * being free, so that nothing is replaced that the question did not name.
 *
 * @type {(names: string[], signal: AbortSignal) => Promise<Map<string, number> | undefined>} nothing if the answer is no
 */
export async function askToReplace(names, signal) {
  const taken = (await Promise.all(names.map((name) => findTensor(name, signal)))).filter((tensor) => !!tensor);
  const agreed =
    !taken.length ||
    (await ask({
      title: `Replace ${taken.map(({name}) => name).join(", ")}?`,
      detail: `This overwrites ${taken.map(describeTensor).join(" and ")}, and can't be undone.`,
      verb: "Replace",
    }));
  return agreed ? new Map(taken.map(({name, version}) => [name, version])) : undefined;
}
