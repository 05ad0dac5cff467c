import { useEffect, useState } from "preact/hooks";
import type { Board } from "../src/api/page-types.js";
import { useDesk } from "./desk.js";
import { useNotifications } from "./inbox/notify.js";
import { connected, followEvents } from "./live.js";
import { useLive } from "./load.js";
import { Page } from "./pages.js";
import { Await, Empty, Notice } from "./parts/basics.js";
import { Icon, type IconName } from "./parts/icons.js";
import { Toasts } from "./parts/toasts.js";
import { address, waitingCount } from "./router.js";
import { useSignal } from "./signal.js";
import { switchTheme } from "./theme.js";

const sections: { href: string; name: string; icon: IconName }[] = [
  { href: "/", name: "Board", icon: "board" },
  { href: "/checkpoints", name: "Inbox", icon: "inbox" },
  { href: "/pulls", name: "Pull requests", icon: "pull" },
];

function TopBar({ path, board }: { path: string; board?: Board }) {
  const isConnected = useSignal(connected);
  const waiting = useSignal(waitingCount);
  return (
    <header class="top">
      <a class="skip" href="#main">
        Skip to the page
      </a>
      <p class="brand">
        <img src="/web/icon.svg" alt="" width="20" height="20" />
        <span class="strong">Ambit</span>
        <span class="muted clip">{board?.repository}</span>
      </p>
      <nav aria-label="Pages">
        {sections.map(({ href, name, icon }) => (
          <a key={href} href={href} aria-current={href === path ? "page" : undefined}>
            <Icon name={icon} />
            {name}
            {href === "/checkpoints" && waiting > 0 && <span class="badge amber">{waiting}</span>}
          </a>
        ))}
      </nav>
      <p class="with-icon muted" role="status">
        {board && <span class={`dot ${isConnected ? "green" : "red"}`} />}
        {board && (isConnected ? "Live" : "Reconnecting…")}
      </p>
      <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
      {board && (
        <a class="button primary" href="/new" title="Press N">
          <Icon name="plus" />
          New task
        </a>
      )}
    </header>
  );
}

function SignedIn({ url, board }: { url: URL; board: Board }) {
  const desk = useDesk(board);
  const isConnected = useSignal(connected);
  const waiting = desk.inbox.data ? desk.items.length : board.decisions;
  useEffect(() => waitingCount.set(waiting), [waiting]);
  useNotifications(desk);
  return (
    <>
      {!isConnected && (
        <div class="cut-off">
          <Notice tone="amber" title="This page is cut off from the server, so what it shows may be out of date.">
            <p>
              It catches up by itself when <code>ambit serve</code> answers again.
            </p>
          </Notice>
        </div>
      )}
      <Page url={url} desk={desk} />
    </>
  );
}

export function App() {
  const url = useSignal(address);
  const [isBusy, setBusy] = useState(false);
  // What an agent is doing changes with no event, and so does a task whose process dies.
  const loaded = useLive("GET /v1/board", {}, { everyMs: isBusy ? 2000 : undefined });
  const { data: board, error } = loaded;
  useEffect(() => setBusy(board?.isBusy ?? false), [board?.isBusy]);
  useEffect(() => board && followEvents(board.seq), [board !== undefined]);
  return (
    <>
      <TopBar path={url.pathname} board={board} />
      <main id="main" tabIndex={-1}>
        {error?.code === "unauthorized" ? (
          <Empty icon="lock" title="Open the link that Ambit printed">
            <p>
              This server can commit as you, so it needs the token in the link that <code>ambit serve</code> printed.
            </p>
          </Empty>
        ) : (
          <Await loaded={loaded}>{(board) => <SignedIn url={url} board={board} />}</Await>
        )}
      </main>
      <Toasts />
    </>
  );
}
