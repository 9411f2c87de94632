import { byId, onClick, onKeys } from "./elements.js";

/**
 * The speaker and theme buttons, and the switch of the hint's goal, which fires `change`.
 * @param {import("./preferences.js").Preferences} preferences
 * @param {import("./sound.js").Sound} sound
 */
export function connectSwitches(preferences, sound) {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (systemDark.matches ? "dark" : "light");
  const otherTheme = () => ((preferences.current.theme ?? systemTheme()) === "dark" ? "light" : "dark");

  function show() {
    const { muted, theme, goal } = preferences.current;
    sound.muted = muted;
    byId("mute").ariaPressed = String(muted);
    byId("theme").ariaLabel = byId("theme").title = `Switch to the ${otherTheme()} theme`;
    document.documentElement.dataset.theme = theme ?? systemTheme();
    const { backgroundColor } = getComputedStyle(document.documentElement);
    byId("theme-color").setAttribute("content", backgroundColor);
    if (byId(goal).ariaPressed === "true") return;
    for (const button of byId("goal").children) button.ariaPressed = String(button.id === goal);
    byId("goal").dispatchEvent(new Event("change"));
  }

  /** @param {import("./preferences.js").Goal} goal */
  function setGoal(goal) {
    preferences.change({ goal });
    show();
  }

  function toggleSound() {
    preferences.change({ muted: !sound.muted });
    show();
    sound.pickUp();
  }

  onClick("mute", toggleSound);
  onClick("safe", () => setGoal("safe"));
  onClick("points", () => setGoal("points"));
  onKeys({ m: toggleSound, g: () => setGoal(preferences.current.goal === "safe" ? "points" : "safe") });
  onClick("theme", () => {
    // Going back to the system's theme means following the system again.
    preferences.change({ theme: otherTheme() === systemTheme() ? null : otherTheme() });
    show();
  });
  systemDark.addEventListener("change", show);
  window.addEventListener("storage", show);
  show();
}
