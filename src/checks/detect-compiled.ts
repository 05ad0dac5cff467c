import { quote } from "shlex";
import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import type { DetectedChecks } from "./check.js";

export async function detectGo({ names }: ProjectFiles): Promise<DetectedChecks | undefined> {
  if (!names.includes("go.mod") && !names.includes("go.work")) return undefined;
  // `./...` covers only one module, so a Go workspace must list its modules.
  const packages = names.includes("go.work") ? "$(go list -m -f '{{.Path}}/...')" : "./...";
  const go = (action: string) => ({ command: `go ${action} ${packages}`, tool: "go" });
  // Without `-o`, a module with one main package writes its binary into the worktree.
  return { ecosystem: "go", checks: { build: go("build -o /dev/null"), lint: go("vet"), test: go("test") } };
}

export async function detectCargo({ names }: ProjectFiles): Promise<DetectedChecks | undefined> {
  if (!names.includes("Cargo.toml")) return undefined;
  // Cargo uses modification times to decide what to rebuild. With a target folder shared through the environment or
  // ~/.cargo/config.toml, it could reuse another checkout's build.
  const cargo = (action: string, tool = "cargo") => ({
    command: `cargo ${action} --workspace --target-dir target`,
    tool,
  });
  // Without `--locked`, Cargo updates a stale lockfile in the check's worktree, and the stale one lands.
  const build = cargo(names.includes("Cargo.lock") ? "build --locked" : "build");
  return {
    ecosystem: "cargo",
    checks: { build, lint: cargo("clippy", "cargo-clippy"), test: cargo("test") },
  };
}

export async function detectDotnet(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  const solutions = files.names.filter((name) => /\.slnx?$/.test(name));
  const projects = files.names.filter((name) => /\.(cs|fs|vb)proj$/.test(name));
  const entries = solutions.length > 0 ? solutions : projects;
  if (entries.length === 0) return undefined;
  // dotnet finds a single solution or project by itself, but refuses to choose among several.
  const isSingle = solutions.length + projects.length === 1;
  const dotnet = (action: string) => ({
    command: isSingle ? `dotnet ${action}` : entries.map((entry) => `dotnet ${action} ${quote(entry)}`).join(" && "),
    tool: "dotnet",
  });
  const tested =
    solutions.length > 0 || /Test\.Sdk|xunit|nunit|mstest|tunit/i.test(await textOfAll(files, /\.(cs|fs|vb)proj$/));
  return { ecosystem: "dotnet", checks: { build: dotnet("build"), test: tested ? dotnet("test") : undefined } };
}

export async function detectGradle(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  const scripts = /^(build|settings)\.gradle(\.kts)?$/;
  if (!files.names.some((name) => scripts.test(name))) return undefined;
  const [program, tool] = files.names.includes("gradlew") ? ["./gradlew", "java"] : ["gradle", "gradle"];
  // A daemon would keep running after the check and its process group have ended.
  const gradle = (tasks: string) => ({ command: `${program} ${tasks} --no-daemon --console=plain`, tool });
  const text = await textOfAll(files, scripts);
  // A report does not show a module whose tests failed to compile, so the build must compile them. Android and Kotlin
  // Multiplatform have no single task for that.
  const compilesTests = !/android|multiplatform/i.test(text);
  const isReportComplete = compilesTests && !/failFast|CoverageVerification|koverVerify/.test(text);
  return {
    ecosystem: "gradle",
    checks: {
      build: gradle(compilesTests ? "assemble testClasses" : "assemble"),
      test: { ...gradle("test --continue"), ...(isReportComplete && { report: "**/build/test-results/test" }) },
    },
  };
}

export async function detectMaven(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  if (!files.names.includes("pom.xml")) return undefined;
  const [program, tool] = files.names.includes("mvnw") ? ["./mvnw", "java"] : ["mvn", "mvn"];
  const maven = (goals: string) => ({ command: `${program} --batch-mode ${goals}`, tool });
  // Even with --fail-at-end, Maven skips every module that depends on a failed module, and everything else that is
  // bound to the failed module's test phase.
  const stopsEarly = /<modules>|<subprojects>|skipAfterFailureCount|<phase>\s*test\s*</.test(
    (await files.text("pom.xml")) ?? "",
  );
  return {
    ecosystem: "maven",
    checks: {
      build: maven("-DskipTests package"),
      test: { ...maven("test"), ...(!stopsEarly && { report: "target/surefire-reports/TEST-*.xml" }) },
    },
  };
}
