import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { LULL_BIN } from "../../../cli/paths.ts";
import { lull, scratchFolder } from "../../support/lull.ts";

const PTY = "import pty, sys; pty.spawn(sys.argv[1:])";

/** Starts bash on a terminal. `complete` types a line and a tab, and gives what the line has become. */
async function interactiveBash() {
  const dir = scratchFolder();
  symlinkSync(LULL_BIN, join(dir, "lull"));
  writeFileSync(join(dir, "my pool.yaml"), "");
  // Ctrl-T prints the line, and clears it.
  const report = `bind -x '"\\C-t": printf "\\nLINE<%s>\\n" "$READLINE_LINE"; READLINE_LINE='`;
  writeFileSync(join(dir, "rc"), `source <(lull completion bash)\n${report}\nPS1='ready> '\n`);
  const PATH = [dir, dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: dir, TERM: "dumb", INPUTRC: "/dev/null" };
  const child = spawn("python3", ["-c", PTY, "bash", "--noprofile", "--rcfile", "rc", "-i"], { cwd: dir, env });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toContain("ready> ");

  const complete = async (line: string) => {
    output = "";
    child.stdin.write(`${line}\t\u0014`);
    await expect.poll(() => output, { interval: 20 }).toMatch(/LINE<.*>\r?\n.*ready> /s);
    return /LINE<(.*)>/.exec(output)?.[1];
  };
  return { dir, complete };
}

it("completes a line in bash, and runs nothing that is on it", async () => {
  const { dir, complete } = await interactiveBash();
  for (const [typed, completed] of [
    ["lull unin", "lull uninstall "],
    ["lull rollout hi", "lull rollout history "],
    ["lull status --unr", "lull status --unready "],
    ["lull status -n demo -o y", "lull status -n demo -o yaml "],
    ["lull status --output=j", "lull status --output=json "],
    ["lull sweep --wait si", "lull sweep --wait sites "],
    ["lull explain nodeu", "lull explain nodeunit/"],
    ["lull manifests --functions sites,mach", "lull manifests --functions sites,machine-deployment "],
    ["lull manifests --set LULL_ROOT", "lull manifests --set LULL_ROOT_SELECTOR="],
    ["lull plan -f my", "lull plan -f my\\ pool.yaml "],
    ["lull status -n my", "lull status -n my"],
    ["lull status -n $(>ran) --unr", "lull status -n $(>ran) --unready "],
  ])
    expect(await complete(typed)).toBe(completed);
  expect(existsSync(join(dir, "ran"))).toBe(false);
});

it("offers every command that the help lists, and no other", async () => {
  const help = (await lull(["--help"])).stdout.split("Commands:")[1];
  const { stdout } = await lull(["__complete", "--", ""]);
  expect(stdout.match(/^\S+/gm)).toEqual(help.match(/(?<=^ {2})\S+/gm));
});

it("names the shells that it knows", async () => {
  expect(await lull(["completion", "csh"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bash, zsh, fish/),
  });
});
