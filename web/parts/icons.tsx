const paths = {
  board: "M2.5 3h3v10h-3zM6.5 3h3v6.5h-3zM10.5 3h3v8h-3z",
  inbox: "M2 9l1.8-5.5h8.4L14 9v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  pull: "M4 5.5v5M12 10.5V6a2 2 0 0 0-2-2H8M4 2.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M4 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  folder: "M2 4h4l1.5 1.5H14V13H2z",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  pattern: "M8 3v10M3.7 5.5l8.6 5M12.3 5.5l-8.6 5",
  symbol: "M6.5 3l-1 10M10.5 3l-1 10M3.5 6h10M2.5 10h10",
  check: "M3 8.5l3.2 3L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  alert: "M8 2.5L14 13H2zM8 6.5v3M8 11.2v.1",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  right: "M6 4l4 4-4 4",
  plus: "M8 3v10M3 8h10",
  bell: "M3 11.5h10l-1.2-1.8V6.5a3.8 3.8 0 0 0-7.6 0v3.2zM6.8 13.7h2.4",
  comment: "M2.5 3h11v8H8l-3 2.5V11H2.5z",
  keyboard: "M1.5 4h13v8h-13zM4 6.6h.1M6.7 6.6h.1M9.3 6.6h.1M12 6.6h.1M5 9.5h6",
  unfold: "M5 5l3-3 3 3M5 11l3 3 3-3M3 8h10",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
