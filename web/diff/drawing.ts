// Draws a long diff a part at a time, so that the page always answers.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

const waiting: (() => void)[] = [];
let isRunning = false;

async function enqueue(draw: () => void): Promise<void> {
  waiting.push(draw);
  if (isRunning) return;
  isRunning = true;
  while (waiting.length > 0) {
    // Each part gets a task and a frame of its own.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    waiting.shift()?.();
  }
  isRunning = false;
}

/** `now`: with the page. `soon`: in its turn. `near`: in its turn, once it is scrolled near the window. */
export type When = "now" | "soon" | "near";

/** `turn` is absent until the element may be drawn. A new `version` asks for another turn, and keeps the old one until then. */
export function useTurn<Version>(when: When, version: Version) {
  const element = useRef<HTMLDivElement>(null);
  const [turn, setTurn] = useState(when === "now" ? { version } : undefined);
  useLayoutEffect(() => {
    if (turn && turn.version === version) return;
    const draw = () => setTurn({ version });
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        void enqueue(draw);
      },
      { rootMargin: "1200px" },
    );
    if (when === "near") observer.observe(element.current as Element);
    else void enqueue(draw);
    return () => {
      observer.disconnect();
      if (waiting.includes(draw)) waiting.splice(waiting.indexOf(draw), 1);
    };
  }, [version]);
  return { element, turn };
}
