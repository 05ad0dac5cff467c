import { navigate } from "./router.js";

const shortcuts: Record<string, () => void> = {
  n: () => navigate("/new"),
  i: () => navigate("/checkpoints"),
  b: () => navigate("/"),
  "/": () => document.querySelector<HTMLElement>("main [type=search]")?.focus(),
};

/** The review has its own use for N and /, and no stray key may lead away from the conflict editor. */
function isTakenByPage(key: string): boolean {
  const [, page] = location.pathname.split("/");
  return page === "resolve" || (page === "review" && (key === "n" || key === "/"));
}

export function listenForShortcuts(): void {
  document.addEventListener("keydown", (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || isTakenByPage(event.key);
    const isTyping = (event.target as Element).closest("input, textarea, select, dialog, [contenteditable]");
    const shortcut = !isTaken && !isTyping && shortcuts[event.key];
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  });
}

function ancestorsOf(element: Element): HTMLElement[] {
  return element.parentElement ? [element.parentElement, ...ancestorsOf(element.parentElement)] : [];
}

/**
 * An update may remove the element that has the focus, such as a task that moves to another column. The focus then
 * goes to the element with the same `data-focus`, or else to the nearest part of the page that is left.
 */
export function keepFocus(): void {
  let last: { element: HTMLElement; around: HTMLElement[] } | undefined;
  document.addEventListener("focusin", ({ target }) => {
    last = { element: target as HTMLElement, around: ancestorsOf(target as Element) };
  });
  document.addEventListener("pointerdown", () => {
    last = undefined;
  });
  new MutationObserver(() => {
    if (!last || document.activeElement !== document.body) return;
    const { element, around } = last;
    const { focus: name } = element.dataset;
    // A button that is disabled while its action runs gets the focus back afterwards.
    if (element.isConnected) return element.focus({ preventScroll: true });
    const same = name && document.querySelector<HTMLElement>(`[data-focus="${CSS.escape(name)}"]`);
    const next = same || around.find((it) => it.isConnected && it.matches("article, section, main"));
    if (next && next.tabIndex < 0) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
}
