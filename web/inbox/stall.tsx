import type { Stall, Standing } from "../../src/api/page-types.js";
import { truncate, webAddress } from "../format.js";
import { Output, Paths } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { proposalOf, useReading } from "../parts/reading.js";
import { Steps } from "../task/steps.js";

export function StallBody({ standing, stall }: { standing: Standing; stall: Stall }) {
  const { task, proposal, editor } = standing;
  const { kind, message, hints, checks, paths, output } = stall;
  // To record the merge of a pull request lands nothing new.
  const reading = useReading(proposal && kind !== "pull" ? proposalOf(task.id, proposal) : undefined);
  return (
    <>
      <div class="body">
        <p class="prose">{truncate([message, ...hints].join("\n"), 4000)}</p>
        <Paths label={kind === "conflict" ? "Conflicted files" : "Files in the way"} paths={paths} />
        {output && <Output label="The end of its agent's output">{output}</Output>}
        {checks.length > 0 && <Checks checks={checks} />}
        {reading.view}
      </div>
      <footer>
        <Steps standing={standing} mayLand={reading.isShown}>
          {editor && (
            <a class="button" href={editor}>
              Open the editor
            </a>
          )}
          {task.pull && (
            <a class="button" href={webAddress(task.pull.url)} target="_blank" rel="noreferrer">
              Open #{task.pull.number}
            </a>
          )}
        </Steps>
      </footer>
    </>
  );
}
