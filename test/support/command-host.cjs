// Runs one `ambit` command after another in this process, which saves starting Node and compiling the code for each.
// A command gets its own arguments, environment, folder and copy of Ambit's modules. It is over when Node would exit.
// SQLite keeps a closed store's files open until its statements are collected, as if another process had them open.

const { dirname } = require("node:path");

const [cli, endMark] = process.argv.slice(2);

function replaceEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

/** Gives a function that removes the listeners which have been added since. */
function rememberListeners(emitter) {
  const before = new Set(emitter.eventNames().flatMap((name) => emitter.rawListeners(name)));
  return () => {
    for (const name of emitter.eventNames())
      for (const listener of emitter.rawListeners(name)) if (!before.has(listener)) emitter.off(name, listener);
  };
}

function run({ args, cwd, env }) {
  const restorers = [process, process.stdout, process.stderr].map(rememberListeners);
  process.once("beforeExit", (code) => {
    for (const restore of restorers) restore();
    for (const file of Object.keys(require.cache)) if (dirname(file) === dirname(cli)) delete require.cache[file];
    module.children.length = 0;
    process.exitCode = undefined;
    process.chdir("/");
    process.channel?.ref();
    for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${code}\n`);
  });
  process.channel.unref();
  process.argv = [process.execPath, cli, ...args];
  process.chdir(cwd);
  replaceEnvironment(env);
  require(cli);
}

process.on("message", run);
