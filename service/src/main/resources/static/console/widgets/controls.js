// Buttons, fields and forms. A control shows a member of some state, and writes to it as the user types.

import {cloneElement, h, uniqueId} from "../core/dom.js";

/** @type {(text: Child, onClick: () => unknown, attributes?: Attributes) => VNode} */
export const button = (text, onClick, attributes) => h("button", {type: "button", onClick, ...attributes}, text);

/**
 * A button that takes a double click as one click, and never takes the second click of one that began elsewhere.
 *
 * @type {typeof button}
 */
export const guardedButton = (text, act, attributes) =>
  button(text, act, {...attributes, onClick: (event) => event.detail > 1 || act()});

/**
 * It is guarded too. While it is busy it is not `disabled`, which would take the keyboard's focus from it.
 *
 * @type {(text: string, isBusy?: boolean) => VNode}
 */
export const submitButton = (text, isBusy = false) =>
  h(
    "button",
    {
      class: "primary",
      "aria-disabled": isBusy,
      onClick: (event) => (isBusy || event.detail > 1) && event.preventDefault(),
    },
    text,
  );

/** @type {(submit: () => unknown, ...children: Child[]) => VNode} */
export function form(submit, ...children) {
  /** @type {Attributes} */
  const handlers = {
    onSubmit(event) {
      event.preventDefault();
      submit();
    },
    // An Enter that is held down sends the form once.
    onKeyDown: (event) => event.key === "Enter" && event.repeat && event.preventDefault(),
  };
  return h("form", handlers, ...children);
}

/** @type {(state: Record<string, any>, name: string, attributes?: Attributes) => VNode} */
export const input = (state, name, attributes) =>
  h("input", {
    name,
    value: state[name] ?? "",
    onInput: (event) => (state[name] = event.target.value),
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    ...attributes,
  });

/** @type {(state: Record<string, any>, name: string, choices: string[], unset?: string) => VNode} */
export const select = (state, name, choices, unset = "not set") =>
  h(
    "select",
    {name, value: state[name] ?? "", onChange: (event) => (state[name] = event.target.value)},
    choices.map((choice) => h("option", {value: choice}, choice || unset)),
  );

/** @type {(label: Child, checked: boolean, set: (checked: boolean) => unknown, attributes?: Attributes) => VNode} */
export const checkbox = (label, checked, set, attributes) =>
  h(
    "label",
    {class: "row"},
    h("input", {type: "checkbox", checked, onChange: (event) => set(event.target.checked), ...attributes}),
    label,
  );

/**
 * @param {string} label
 * @param {VNode} control
 * @param {object} [notes]
 * @param {Child} [notes.help]
 * @param {string} [notes.fault] what is wrong with the text, which keeps the form from being sent
 * @param {string} [notes.refusal] what the service said of the text, which may be sent again
 */
export function field(label, control, {help, fault, refusal} = {}) {
  const id = uniqueId();
  const complaint = fault ?? refusal;
  const note = complaint ?? help;
  return h(
    "div",
    {class: "field"},
    h("label", {for: id}, label),
    cloneElement(control, {
      id,
      "aria-describedby": note ? `${id}-note` : null,
      "aria-invalid": complaint ? true : null,
      ref: (/** @type {HTMLInputElement | null} */ element) => element?.setCustomValidity(fault ?? ""),
    }),
    note && h("small", {id: `${id}-note`, class: complaint ? "fault" : ""}, note),
  );
}
