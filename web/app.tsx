import { useEffect } from "preact/hooks";
import type { Board } from "../src/api/page-types.js";
import { connected, followEvents } from "./live.js";
import { useLive } from "./load.js";
import { Page } from "./pages.js";
import { Await, Empty } from "./parts/basics.js";
import { Icon, type IconName } from "./parts/icons.js";
import { Toasts } from "./parts/toasts.js";
import { address } from "./router.js";
import { useSignal } from "./signal.js";
import { switchTheme } from "./theme.js";

const sections: { href: string; name: string; icon: IconName }[] = [
  { href: "/", name: "Board", icon: "board" },
  { href: "/checkpoints", name: "Checkpoints", icon: "inbox" },
  { href: "/pulls", name: "Pull requests", icon: "pull" },
];

function TopBar({ path, board }: { path: string; board?: Board }) {
  const isConnected = useSignal(connected);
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
            {href === "/checkpoints" && Boolean(board?.decisions) && (
              <span class="badge amber">{board?.decisions}</span>
            )}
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
    </header>
  );
}

export function App() {
  const url = useSignal(address);
  const loaded = useLive("GET /v1/board", {});
  const { data: board, error } = loaded;
  const isReady = board !== undefined;
  useEffect(() => board && followEvents(board.seq), [isReady]);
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
          <Await loaded={loaded}>{(board) => <Page url={url} board={board} />}</Await>
        )}
      </main>
      <Toasts />
    </>
  );
}
