/** The two sides of a task's conflict, as lines to show. */
export function describeIntents(
  { current, incoming }: { current: string[]; incoming: string[] },
  target: string,
): string[] {
  const list = (intents: string[]) => intents.map((intent) => `- ${intent}`);
  return ["Current, this task:", ...list(current), `Incoming, already on ${target}:`, ...list(incoming)];
}
