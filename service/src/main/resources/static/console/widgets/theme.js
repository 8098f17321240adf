// Switches between the light and dark themes. It follows the system until the user chooses.

import {redraw} from "../core/dom.js";
import {entryOf} from "../core/session.js";
import {button} from "./controls.js";

const STORED_AS = "warpline.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} */
const resolved = new Map();

export const isDark = () => (localStorage.getItem(STORED_AS) ?? (systemIsDark.matches ? "dark" : "light")) === "dark";

export const themeButton = () =>
  button(isDark() ? "Light theme" : "Dark theme", () => {
    if (isDark() === systemIsDark.matches) localStorage.setItem(STORED_AS, isDark() ? "light" : "dark");
    else localStorage.removeItem(STORED_AS);
    apply();
  });

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  resolved.clear();
  redraw();
}

/**
 * A colour of the style sheets, such as `var(--line)`, in a form that a canvas takes.
 *
 * @type {(colour: string) => string}
 */
export const resolve = (colour) =>
  entryOf(resolved, colour, () => {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = colour;
    const value = getComputedStyle(probe).color;
    probe.remove();
    return value;
  });

systemIsDark.addEventListener("change", apply);
apply();
