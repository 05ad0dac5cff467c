import { useEffect } from "preact/hooks";
import { Signal, useSignal } from "./signal.js";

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

/** A value that is kept in the address, so that it is there again after Back or a reload. */
export function useParameter(name: string): [string, (value: string) => void] {
  const set = (value: string) => {
    const url = new URL(location.href);
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    history.replaceState(null, "", url);
    address.set(url);
  };
  return [useSignal(address).searchParams.get(name) ?? "", set];
}

/** How many things wait for a person. */
export const waitingCount = new Signal(0);

export function useTitle(title: string): void {
  const waiting = useSignal(waitingCount);
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${title} · Ambit`;
  }, [title, waiting]);
}
