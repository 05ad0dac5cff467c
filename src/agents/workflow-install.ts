// How a workflow gets Ambit. The job holds secrets, and this project owns no name on npm, so it installs only from a
// source that the user gives, and only what a commit id or a checksum pins.

/** The characters are limited, so that a source is plain text in YAML and holds no password. */
export const pinnedSource = /^(git\+)?https:\/\/[\w.~:/%+-]+#([0-9a-f]{40}|[0-9a-f]{64}|sha256=[0-9a-f]{64})$/;

export const sourceForms = "https://HOST/ambit.git#FULL_COMMIT_ID or https://HOST/ambit.tgz#sha256=CHECKSUM";

/** For bash, with the source in `AMBIT_SOURCE`. A repository variable can hold anything, so the pin is checked here too. */
export const installScript = `url=$\{AMBIT_SOURCE%%#*} pin=$\{AMBIT_SOURCE#*#} folder="$RUNNER_TEMP/ambit-source"
mkdir "$folder"
cd "$folder"
if [[ $pin =~ ^sha256=[0-9a-f]{64}$ ]]; then
  curl --fail --silent --show-error --location --output ambit.tgz --url "$url"
  echo "$\{pin#sha256=}  ambit.tgz" | sha256sum --check
  npm install --global ./ambit.tgz
elif [[ $pin =~ ^([0-9a-f]{40}|[0-9a-f]{64})$ ]]; then
  git clone --quiet --no-checkout -- "$\{url#git+}" .
  git checkout --quiet --detach "$pin"
  [ "$(git rev-parse HEAD)" = "$pin" ]
  npm ci
  npm install --global .
else
  echo "::error::Set the repository variable AMBIT_SOURCE to ${sourceForms}"
  exit 1
fi`;

/** Whether a workflow takes a package named `ambit` or `ambit-cli` from the npm registry. */
export function installsFromRegistry(workflow: string): boolean {
  const installer = /\b(?:(?:npm|pnpm|yarn|bun)\b.*?\b(?:install|i|add|exec|dlx|x)|npx|bunx)\s(.*)/;
  return workflow
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => installer.exec(line.replace(/(^|\s)#.*/, ""))?.[1]?.split(/[;&|]/)[0] ?? "")
    .some((words) => /(^|[\s"'=])ambit(-cli)?(@[\w.^~*<>=-]*)?(["'\s]|$)/.test(words));
}
