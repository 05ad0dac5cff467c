const key = "ambit:theme";

/** The pages use the system's theme until the user picks the other one. */
export function restoreTheme(): void {
  const chosen = localStorage.getItem(key);
  if (chosen) document.documentElement.dataset.theme = chosen;
  else delete document.documentElement.dataset.theme;
}

export function switchTheme(): void {
  if (localStorage.getItem(key)) localStorage.removeItem(key);
  else localStorage.setItem(key, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  restoreTheme();
}
