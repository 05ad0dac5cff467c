import { failureFrom } from "../api/exit-codes.js";
import { serve } from "../server/listen.js";
import { type Invocation, signalForInterrupts } from "./invoke.js";

export function runServer({ json }: Invocation, port: number): Promise<void> {
  return serve(process.cwd(), {
    port,
    signal: signalForInterrupts(),
    onReady(address, link) {
      const message = `${address}\nOpen the board: ${link}\nCtrl-C stops the server.`;
      console.log(json ? JSON.stringify({ outcome: "ok", message, address, link }) : message);
    },
    onError: (error) => console.error(process.env.AMBIT_DEBUG ? error : failureFrom(error).message),
  });
}
