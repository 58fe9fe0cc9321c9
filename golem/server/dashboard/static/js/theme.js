// Light or dark: the system's, until the reader chooses.
import { shared, stored } from "./shared.js";

const chosen = stored("golem.theme");
const system = matchMedia("(prefers-color-scheme: dark)");
export const theme = shared(null);

function apply() {
  document.documentElement.dataset.theme = chosen.get() ?? (system.matches ? "dark" : "light");
  theme.set(document.documentElement.dataset.theme);
}
chosen.listen(apply);
system.addEventListener("change", apply);
apply();

export const switchTheme = () => chosen.set(theme.get() === "dark" ? "light" : "dark");

/** A colour of the style sheet, as a canvas needs it. */
export function colour(name, opacity = 1) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}
