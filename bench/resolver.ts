import { manyFiles, median, ms, report, Scratch, timed } from "./measure.js";

/** Five attempts by an agent that does almost nothing. Each is verified and built, with a check that does nothing. */
export function attempts(): Promise<void> {
  const config = '[checks]\nbuild = "test ! -e marker || ! test -e theirs"\n';
  return new Scratch([...manyFiles(200), ["ambit.toml", config], ["list.js", "export const list = [\n];\n"]]).use(
    async (repo) => {
      const side = (file: string, item: string) => {
        repo.write(repo.root, "list.js", `export const list = [\n  "${item}",\n];\n`);
        repo.write(repo.root, file, "");
        repo.git("add", "-A");
        repo.git("commit", "-q", "-m", item);
      };
      repo.git("switch", "-q", "-c", "feature");
      side("marker", "apples");
      repo.git("switch", "-q", "main");
      side("theirs", "plums");
      const agent = `printf 'export const list = [\\n  "apples",\\n  "plums",\\n  "%s",\\n];\\n' $$ > list.js`;
      const times: number[] = [];
      for (let round = 0; round < 3; round++) {
        let card = { id: "", attempts: [] as { failed: string }[] };
        times.push(
          (await timed(
            async () =>
              ({ card } = await repo.ambit(["resolve", "--branch", "feature", "--", "sh", "-c", agent], [24])),
          )) / 5,
        );
        if (card.attempts.filter(({ failed }) => failed === "build").length !== 5)
          throw new Error("Not every attempt got as far as the build.");
        await repo.ambit(["cards", "close", card.id]);
      }
      report("Ambit's own time for an attempt", median(times) / 1000, " s", 1, ms(median(times)));
    },
  );
}
