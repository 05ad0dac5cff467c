import { useLayoutEffect, useRef } from "preact/hooks";
import type { TaskDefaults } from "../../src/api/page-types.js";
import { act, useAction } from "../act.js";
import { useLive } from "../load.js";
import { Await, Notice, PageHead, Problem } from "../parts/basics.js";
import { address, navigate, useTitle } from "../router.js";
import { submitOnCtrlEnter, useTyped } from "../typed.js";
import { Forecast } from "./forecast.js";
import { ScopeField } from "./scope-field.js";

type Land = TaskDefaults["land"];

interface Draft {
  intent: string;
  patterns: string[];
  text: string;
  agent?: string;
  land?: Land;
}

const empty: Draft = { intent: "", patterns: [], text: "" };

const ways: Record<Land, string> = {
  review: "After my review",
  auto: "When the checks pass",
  pr: "As a pull request",
};

function useDraft(repository: string): [Draft, (change: Partial<Draft>) => void] {
  const [stored, store] = useTyped(`new-task:${repository}`);
  const draft: Draft = { ...empty, ...JSON.parse(stored || "{}") };
  return [draft, (change) => store(JSON.stringify({ ...draft, ...change }))];
}

function scopeHelp(canDraft: boolean | undefined): string {
  const how = "Type # after a file for its symbols.";
  return canDraft
    ? `Leave it empty, and the agent drafts it. ${how}`
    : `What it may write. Only a built-in agent can draft this, or one with acp. ${how}`;
}

function Form({ defaults, repository }: { defaults: TaskDefaults; repository: string }) {
  const [draft, change] = useDraft(repository);
  const { busy, error, run } = useAction();
  const first = useRef<HTMLTextAreaElement>(null);
  // After the first paint, this could take the focus from a field that the user has already chosen.
  useLayoutEffect(() => first.current?.focus(), []);
  const installed = defaults.agents.filter(({ isInstalled }) => isInstalled);
  const agent = installed.find(({ name }) => name === draft.agent) ?? installed[0];
  const { intent, patterns, text, land = defaults.land } = draft;
  const write = text.trim() ? [...patterns, text.trim()] : patterns;
  const isReady = agent && intent.trim() !== "" && (write.length > 0 || agent.canDraft) && !busy;
  const start = (isLast: boolean) =>
    isReady &&
    run("start", async () => {
      const opened = address.value;
      const { outcome, task } = await act("POST /v1/tasks", { intent, write, agent: agent.name, land });
      if (outcome !== "started" || !task) return;
      change(empty);
      if (isLast && address.value === opened) navigate(`/tasks/${task.id}`);
      else first.current?.focus();
    });
  return (
    <form
      class="panel new-task"
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        void start(true);
      }}
    >
      <label class="field">
        <span class="strong">What should be done?</span>
        <textarea
          ref={first}
          rows={5}
          value={intent}
          readOnly={busy !== undefined}
          onInput={(event) => change({ intent: event.currentTarget.value })}
        />
      </label>
      <div class="pair">
        <div class="field">
          <label class="strong" for="agent">
            Agent
          </label>
          <select id="agent" value={agent?.name} onChange={(event) => change({ agent: event.currentTarget.value })}>
            {defaults.agents.map(({ name, isInstalled }) => (
              <option key={name} value={name} disabled={!isInstalled}>
                {isInstalled ? name : `${name} (not installed)`}
              </option>
            ))}
          </select>
        </div>
        <div class="field">
          <label class="strong" for="land">
            Lands
          </label>
          <select id="land" value={land} onChange={(event) => change({ land: event.currentTarget.value as Land })}>
            {Object.entries(ways).map(([way, label]) => (
              <option key={way} value={way}>
                {label}
              </option>
            ))}
          </select>
        </div>
      </div>
      <div class="field">
        <label class="strong" for="scope">
          Scope
        </label>
        <ScopeField patterns={patterns} text={text} onChange={(patterns, text) => change({ patterns, text })} />
        <p id="scope-help" class="muted">
          {scopeHelp(agent?.canDraft)}
        </p>
      </div>
      {write.length > 0 && <Forecast patterns={write} land={land} />}
      {!agent && (
        <Notice tone="amber" title="No agent is installed.">
          <p>Install one of the built-in agents, or add a command under [agents] in ambit.toml.</p>
        </Notice>
      )}
      {error && <Problem error={error} />}
      <div class="actions">
        <button type="submit" class="primary" title="Ctrl+Enter" disabled={!isReady}>
          Start
        </button>
        <button type="button" disabled={!isReady} onClick={() => start(false)}>
          Start, and write another
        </button>
      </div>
    </form>
  );
}

export function NewTaskPage({ repository }: { repository: string }) {
  useTitle("New task");
  const defaults = useLive("GET /v1/new-task", {}, { onEvents: false });
  return (
    <div class="reading narrow">
      <PageHead title="New task" />
      <Await loaded={defaults}>{(defaults) => <Form defaults={defaults} repository={repository} />}</Await>
    </div>
  );
}
