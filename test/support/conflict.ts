import { scratchRepo } from "./repo.js";

export const sides = {
  base: "start\nend\n",
  current: "start\napples are red\nend\n",
  incoming: "start\nplums grow in summer\nend\n",
};

/** Shell for an agent that keeps both sides of list.txt. */
export const keepBoth = "printf 'start\\napples are red\\nplums grow in summer\\nend\\n' > list.txt";

/**
 * A repository on main whose branch `feature` conflicts with it in list.txt, and whose configured agent runs the script
 * of its turn. The last script serves for all later turns.
 */
export function conflictRepo(
  turns,
  { checks = 'test = "true"', base = {}, current = {}, incoming = {}, config = "" } = {},
) {
  const toml = `agent = "mine"\n${config}\n[checks]\n${checks}\n[agents.mine]\ncommand = "sh $CUES/agent"\n`;
  const repo = scratchRepo({ "list.txt": sides.base, "other.txt": "other\n", "ambit.toml": toml, ...base });
  repo.git("switch", "-q", "-c", "feature");
  repo.commit({ "list.txt": sides.current, ...current }, "Add apples");
  const head = repo.tip("feature");
  repo.git("switch", "-q", "main");
  const main = repo.commit({ "list.txt": sides.incoming, ...incoming }, "Add plums");
  const cases = turns
    .map((script, index) => `${index === turns.length - 1 ? "*" : index + 1}) ${script} ;;`)
    .join("\n");
  repo.write(
    {
      turns: "",
      agent: `echo >> "$CUES/turns"; n=$(($(wc -l < "$CUES/turns")))\ncat > "$CUES/prompt$n"\ncase $n in\n${cases}\nesac\n`,
    },
    repo.cues,
  );
  const start = (options = undefined) => repo.start(["resolve", "--branch", "feature"], options);
  return {
    repo,
    head,
    main,
    start,
    resolve: (options = undefined) => start(options).done,
    prompt: (n) => repo.read(`prompt${n}`, repo.cues),
    turns: () => repo.read("turns", repo.cues).length,
  };
}

/** How each attempt of a card ended. */
export const endings = ({ card }) =>
  card.notes.filter((note) => note.startsWith("conflict attempt")).map((note) => note.split(" -> ")[1]);
