// Switches between the light and dark themes. It follows the system until the user chooses.

import {h} from "./dom.js";
import {button} from "./widgets.js";

const STORED_AS = "warpline.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Gets a `change` event when canvases must be painted again. */
export const themeEvents = new EventTarget();

const isDark = () => (localStorage.getItem(STORED_AS) ?? (systemIsDark.matches ? "dark" : "light")) === "dark";

export function themeButton() {
  const toggle = button("", () => {
    const wanted = isDark() ? "light" : "dark";
    if (isDark() === systemIsDark.matches) localStorage.setItem(STORED_AS, wanted);
    else localStorage.removeItem(STORED_AS);
    apply();
  });
  function apply() {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    toggle.textContent = isDark() ? "Light theme" : "Dark theme";
    resolved.clear();
    themeEvents.dispatchEvent(new Event("change"));
  }
  systemIsDark.addEventListener("change", apply);
  apply();
  return toggle;
}

/** @type {Map<string, string>} */
const resolved = new Map();

/**
 * A colour of the style sheets, such as `var(--line)`, in a form that a canvas takes.
 *
 * @type {(colour: string) => string}
 */
export function resolve(colour) {
  let value = resolved.get(colour);
  if (!value) {
    const probe = document.body.appendChild(h("span", {style: {color: colour}}));
    value = getComputedStyle(probe).color;
    probe.remove();
    resolved.set(colour, value);
  }
  return value;
}
