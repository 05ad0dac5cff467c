import { useEffect } from "preact/hooks";
import { Signal } from "./signal.js";

export const address = new Signal(new URL(location.href));

export function navigate(href: string): void {
  history.pushState(null, "", href);
  address.set(new URL(location.href));
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

export function routeLinks(): void {
  addEventListener("popstate", () => address.set(new URL(location.href)));
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!link || !isPlain || link.origin !== location.origin || link.hash) return;
    event.preventDefault();
    navigate(link.href);
  });
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Ambit`;
  }, [title]);
}
