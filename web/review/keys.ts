// The review's keys. The focus is the cursor, and most keys press a button of the page, so they obey the same rules.

export const keyHelp: [keys: string[], does: string][] = [
  [["J", "K"], "Next and previous line. With Shift, select lines"],
  [["N", "P"], "Next and previous file"],
  [["C"], "Comment on the line, the selected lines or the file"],
  [["Ctrl+Enter"], "Finish a comment, or send the review"],
  [["V"], "Mark the file as seen, and go to the next"],
  [["X"], "Fold or unfold the file"],
  [["/"], "Filter the files"],
  [["S"], "Unified or side by side"],
  [["D"], "The whole change, or only since your last review"],
  [["R"], "Request changes"],
  [["L"], "Go to Land. Enter then lands"],
  [["O"], "Open the new version"],
  [["[", "]"], "Down and up the stack"],
  [["I", "B"], "Go to the inbox, or the board"],
  [["?"], "This list"],
];

const all = (selector: string, within: ParentNode = document) => [...within.querySelectorAll<HTMLElement>(selector)];
const find = (selector: string, within: ParentNode | null = document) => within?.querySelector<HTMLElement>(selector);

export function showFile(file: Element | null | undefined, block: "start" | "nearest" = "start"): void {
  if (!file) return;
  const isAbove = file.getBoundingClientRect().top < Number.parseFloat(getComputedStyle(file).scrollMarginTop);
  if (block === "start" || isAbove) file.scrollIntoView({ block: "start" });
  if (block === "start") find(".fold", file)?.focus({ preventScroll: true });
}

export function fileInView(): HTMLElement | undefined {
  const top = Math.max(0, find(".review-bar")?.getBoundingClientRect().bottom ?? 0);
  return all(".review-file").find((file) => file.getBoundingClientRect().bottom > top + 20);
}

/** The file that has the focus, unless it was scrolled away. Otherwise the first one in view. */
function currentFile(): HTMLElement | null {
  const focused = document.activeElement?.closest<HTMLElement>(".review-file");
  const { top = 0, bottom = 0 } = focused?.getBoundingClientRect() ?? {};
  return (bottom > 0 && top < innerHeight ? focused : fileInView()) ?? null;
}

/** The files change their heights with the layout. This keeps the one that is being read in view. */
export function keepPlace(): void {
  const file = scrollY > 0 ? fileInView() : undefined;
  requestAnimationFrame(() => file?.scrollIntoView({ block: "start" }));
}

function stepFile(step: 1 | -1, from = currentFile()): void {
  const files = all(".review-file");
  const hasFocus = from?.contains(document.activeElement);
  showFile((hasFocus && files[files.indexOf(from as HTMLElement) + step]) || from);
}

function clearSelection(): void {
  for (const line of all("[data-selected]")) for (const name of ["selected", "from"]) delete line.dataset[name];
}

/** Selects from where the selection began to `to`, on one side of one file. */
function stepSelection(at: HTMLElement, step: 1 | -1): void {
  const { side, line, from = line } = at.dataset;
  const stops = all(`[data-stop][data-side=${side}]`, currentFile() ?? document);
  const to = stops[stops.indexOf(at) + step] ?? at;
  const ends = [Number(from), Number(to.dataset.line)];
  clearSelection();
  for (const stop of stops) {
    const number = Number(stop.dataset.line);
    if (Math.min(...ends) <= number && number <= Math.max(...ends)) Object.assign(stop.dataset, { selected: "", from });
  }
  moveTo(to);
}

function moveTo(stop: HTMLElement | undefined): void {
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: "nearest" });
}

function stepLine(step: 1 | -1, isSelecting: boolean): void {
  const at = document.activeElement as HTMLElement;
  if (isSelecting && at.matches("[data-stop]")) return void stepSelection(at, step);
  clearSelection();
  if (!currentFile()?.contains(at)) return void showFile(currentFile());
  const direction = step === 1 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = all(".fold, [data-stop], .undrawn").filter((stop) => at.compareDocumentPosition(stop) & direction);
  // Lines that are not drawn yet are scrolled to, so that none is skipped.
  moveTo(ahead.at(step === 1 ? 0 : -1));
}

function markSeen(): void {
  const file = currentFile();
  const box = find(".seen input", file) as HTMLInputElement | null;
  find(".fold", file)?.focus({ preventScroll: true });
  box?.click();
  if (box?.checked) stepFile(1, file);
}

function comment(): void {
  const at = document.activeElement as HTMLElement;
  (at.matches("[data-line]") ? at : find(".on-file", currentFile()))?.click();
}

const keys: Record<string, (event: KeyboardEvent) => void> = {
  j: ({ shiftKey }) => stepLine(1, shiftKey),
  k: ({ shiftKey }) => stepLine(-1, shiftKey),
  n: () => stepFile(1),
  p: () => stepFile(-1),
  c: comment,
  v: markSeen,
  x: () => {
    const fold = find(".fold", currentFile());
    fold?.focus();
    fold?.click();
  },
  l: () => find(".review-bar .land")?.focus(),
  "/": () => find(".review-page [type=search]")?.focus(),
};
const arrows: Record<string, string> = { ArrowDown: "j", ArrowUp: "k" };

/** Returns the way to stop listening. */
export function listenForKeys(): () => void {
  const onKey = (event: KeyboardEvent) => {
    const target = event.target as Element;
    // AltGr, with which some keyboards type brackets, also sets Ctrl and Alt.
    const isTaken = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (isTaken || target.closest("input:not([type=checkbox]), textarea, dialog")) return;
    const key = (target.matches("[data-line]") && arrows[event.key]) || event.key.toLowerCase();
    const button = find(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (!keys[key] && !button) return;
    event.preventDefault();
    if (button) button.click();
    else keys[key]?.(event);
  };
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", clearSelection);
  return () => {
    document.removeEventListener("keydown", onKey);
    document.removeEventListener("click", clearSelection);
  };
}
