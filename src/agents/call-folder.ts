/** Where an agent that may not connect to its supervisor's socket leaves its calls as files. */
export function callFolder(socket: string): string {
  return `${socket}.calls`;
}
