export const meta = {
  name: "batch-migrate",
  description: "Make one change in many files, after a pilot of three",
  whenToUse: "The same routine edit is needed in every file of some kind.",
  phases: ["Discover", "Pilot", "Migrate", "Verify"],
  permissions: [{ permission: "bash", reason: "Run git and your check command in the run's worktrees" }],
  args: {
    type: "object",
    properties: {
      change: {
        type: "string",
        pattern: "\\S",
        format: "multiline",
        title: "Change",
        description: "What to do in each file.",
      },
      target: {
        type: "string",
        format: "folder",
        default: ".",
        title: "Folder",
        description: "Where to look for files.",
      },
      verify: {
        type: "string",
        format: "check",
        title: "Check command",
        description:
          "Must pass before any change. It runs on each change, then on all together. Without it nothing is tested.",
      },
      maxFiles: {
        type: "integer",
        minimum: 1,
        default: 100,
        title: "Most files",
        description: "Any more are listed and left alone.",
      },
    },
    required: ["change"],
  },
};

const PILOT_FILES = 3;
const TEXT = { type: "string" };

const verify = args.verify?.trim();
const target = args.target.trim() || ".";
const t = localize(args.change); // picks the English or the Chinese
const GO = t("Change the rest", "修改其余文件");
const AGAIN = t("Run the pilot again", "重新试做");
const STOP = t("Stop here", "到此为止");
const leftAlone = [];
const { dry } = await runInfo();

phase("Discover");
const tracked = await trackedFiles();
const ground = await worktree(); // every change starts from this one
const base = await git("rev-parse HEAD", ground);
if (verify) await requirePassingCheck();
const commitMessage = await commitMessageSchema();
const named = await findFiles();
if (!named.length) {
  return t("The search found no file that needs this change.", "搜索完成，没有文件需要此修改。");
}
const files = await chooseFiles();

phase("Pilot");
const pilot = await runPilot(files.slice(0, PILOT_FILES), files.slice(PILOT_FILES));

phase("Migrate");
const results = [...pilot.results];
if (pilot.stopped) leave(pilot.rest, t("stopped after the pilot", "试做后已停止"));
else results.push(...(await migrateAll(pilot.rest, pilot.change)));

phase("Verify");
for (const { file, tree, trouble } of results) {
  if (tree && trouble) problem(`${file}: ${trouble}`);
}
const { ready, verdict } = await checkTogether(results.filter((result) => result.tree && !result.trouble));
return report();

// Discover

async function trackedFiles() {
  if (!(await exists(target))) throw new Error(`There is no folder ${target} in this project.`);
  const listing = await git(`--literal-pathspecs ls-files -z -- ${quote.shell(target)}`);
  const paths = new Set(listing.split("\0").filter(Boolean));
  if (!paths.size && !dry) throw new Error(`Git tracks no file in ${target}.`);
  return paths;
}

async function requirePassingCheck() {
  const before = await check(ground);
  if (before.passed) return;
  throw new Error(
    "The check fails before any change is made. Correct the check command, or get it to pass in your " +
      `project first.\n$ ${verify}\n${before.output}`,
  );
}

// The schema of a commit message, with the project's latest subjects to go by.
async function commitMessageSchema() {
  const recent = await git("log -8 --no-merges --no-show-signature --format=%s", ground);
  const examples = recent.replace(/ \(#\d+\)$/gm, "");
  return { ...TEXT, description: `A commit message for this change, in the style of these:\n${examples}` };
}

async function findFiles() {
  const found = await agent(
    `List every file under "${target}" that needs this change, as bare paths from your working folder. ` +
      "Search for each way that the old form can be written. Leave out generated and vendored files, " +
      `and change nothing.\n\nThe change:\n${args.change}`,
    {
      label: "Find the files",
      cwd: ground,
      readOnly: true,
      tools: ["read", "glob", "grep"],
      schema: { type: "array", items: TEXT },
    },
  );
  if (!found) {
    throw new Error(
      "The search for files failed, so nothing is known about what needs changing. " +
        "Resume the run to try again.",
    );
  }
  const tidied = found.map((file) =>
    file
      .trim()
      .replaceAll("\\", "/")
      .replace(/^(\.\/)+/, ""),
  );
  return [...new Set(tidied)];
}

async function chooseFiles() {
  const real = named.filter((file) => dry || tracked.has(file));
  const offered = real.slice(0, args.maxFiles);
  leave(without(named, real), t("not a tracked file in the folder", "不是该文件夹中受 git 跟踪的文件"));
  leave(
    without(real, offered),
    t(`over the limit of ${args.maxFiles} files`, `超出 ${args.maxFiles} 个文件的上限`),
  );
  if (!offered.length) return [];

  const question = t(
    "These files seem to need the change. Untick any to leave alone. " +
      `The first ${PILOT_FILES} are done as a pilot.`,
    `这些文件可能需要修改。请取消勾选不想改的文件。前 ${PILOT_FILES} 个先试做。`,
  );
  const ticked = await ask(question, {
    schema: { type: "array", items: { enum: offered } },
    default: offered,
  });
  leave(without(offered, ticked), t("you left it out", "已被你排除"));
  return offered.filter((file) => ticked.includes(file));
}

// Pilot

// Gives the results that stand, the files that are still to do, and the instruction for them.
async function runPilot(first, rest) {
  let change = args.change;
  while (true) {
    const start = await runInfo();
    const tried = await migrateAll(first, change);
    if (!rest.length) return { results: tried, rest, change };

    const cost = await costOfMore(start, first.length, rest.length);
    const answer = await askWhatNext(tried, rest.length, cost, change);
    const reworded = answer.change.trim() !== change.trim();
    if (answer.next === STOP) return { results: tried, rest, stopped: true };
    if (answer.next === GO && !reworded) return { results: tried, rest, change };

    for (const { tree } of tried) {
      if (tree) await reset(tree, base); // a worktree that is back at its base leaves Review
    }
    change = answer.change;
    if (answer.next === GO) return { results: [], rest: [...first, ...rest], change };
  }
}

async function costOfMore(start, done, more) {
  const now = await runInfo();
  const projected = (key) => ((now[key] - start[key]) / done) * more;
  if (now.costUSD === null) return `${Math.round(projected("tokens"))} tokens`;
  return `$${projected("costUSD").toFixed(2)}`;
}

async function askWhatNext(tried, more, cost, change) {
  const diffs = await parallel(tried.map((result) => () => lineWithDiff(result)));
  const estimate = t(
    `At the pilot's rate, the other ${more} would cost about **${cost}**. ` +
      "If you change the instruction, the pilot files are done again.",
    `按试做的用量，其余 ${more} 个文件约需 **${cost}**。若修改指令，试做的文件会重做。`,
  );
  return ask(`${estimate}\n\n${diffs.join("\n")}`, {
    schema: {
      type: "object",
      properties: {
        next: { enum: [GO, AGAIN, STOP], title: t("Next", "下一步") },
        change: { ...meta.args.properties.change, title: t("Instruction", "指令"), description: "" },
      },
      required: ["change", "next"],
    },
    // With nobody watching, a pilot that changed nothing stops the spending.
    default: { change, next: tried.some((result) => result.tree) ? GO : STOP },
  });
}

async function lineWithDiff(result) {
  const diff = result.tree && (await git(`diff --no-color --no-ext-diff ${base} HEAD`, result.tree));
  if (!diff) return line(result);
  const shown = diff.length > 4000 ? `${diff.slice(0, 4000)}\n…` : diff;
  return line(result) + quote.code(shown);
}

// Migrate

async function migrateAll(paths, change) {
  const done = await parallel(paths.map((file) => () => migrate(file, change)));
  return done.map(
    (result, i) => result ?? { file: paths[i], trouble: t("it could not be checked", "无法检查") },
  );
}

async function migrate(file, change) {
  const reply = await agent(
    `Make this change in the file ${JSON.stringify(file)}:\n\n${change}\n\n` +
      "Other agents are making it in the other files, so edit no other file, even one that this breaks. " +
      "Change nothing that the instruction does not call for. If the file needs no change, leave it and " +
      "say why. Summarise in one sentence, in the language of the instruction.",
    {
      label: file,
      isolation: "worktree",
      base: ground,
      tools: ["read", "glob", "grep", "edit", "write"],
      schema: { type: "object", properties: { summary: TEXT, commitMessage }, required: ["summary"] },
    },
  );
  if (!reply) return { file, trouble: t("its agent failed", "智能体失败") };
  const { summary, _worktree: tree } = reply;
  if (!tree) return { file, summary, trouble: t("not changed", "未修改") };

  const allButThisFile = `:/ ${quote.shell(`:(exclude,literal)${file}`)}`;
  const others = await git(`diff --name-only ${base} HEAD -- ${allButThisFile}`, tree);
  const trouble = others && t("it also changed ", "还修改了 ") + quote.markdown(others);
  const failsAlone = verify && !(await check(tree)).passed;
  return { file, summary, tree, trouble, failsAlone };
}

// Verify

async function checkTogether(changed) {
  if (!verify || !changed.length) {
    return { ready: changed, verdict: t("**Nothing was tested.**", "**未做任何测试。**") };
  }
  // Each holds one file, so they cannot conflict.
  const checkouts = changed.map(
    ({ tree, file }) => `checkout ${tree.branch} -- ${quote.shell(`:(literal)${file}`)}`,
  );
  await git(checkouts.join(" && git "), ground, { readOnly: false });
  const together = await check(ground);
  await reset(ground, base);

  if (!together.passed) {
    problem("Together, the changes fail the check.");
    const failed = t("**Together, the changes fail the check.**", "**所有修改合在一起未通过检查。**");
    return { ready: [], verdict: failed + quote.code(together.output) };
  }
  if (changed.some((result) => result.failsAlone)) {
    const onlyTogether = t(
      "**The changes pass the check only together: merge all of them or none.**",
      "**这些修改只有合在一起才通过检查：请全部合并，或都不合并。**",
    );
    return { ready: changed, verdict: onlyTogether };
  }
  const passed = t(
    "Each change passes the check, alone and with the others.",
    "每项修改单独及合在一起均通过检查。",
  );
  return { ready: changed, verdict: passed };
}

function report() {
  const verified = verify ? ready.length : 0;
  const count = t(
    `Verified: ${verified} of ${named.length} files. `,
    `已验证：${named.length} 个文件中的 ${verified} 个。`,
  );
  const attention = [...without(results, ready), ...leftAlone];
  const readyTitle = verify
    ? t("Ready in Review", "可在审阅中合并")
    : t("Changed, untested", "已修改，未测试");
  return count + verdict + section(t("Needs attention", "需要处理"), attention) + section(readyTitle, ready);
}

function section(title, entries) {
  return entries.length ? `\n\n## ${title}\n\n${entries.map(line).join("\n")}` : "";
}

function line({ file, tree, trouble, summary, failsAlone }) {
  const parts = [quote.code(file)];
  if (tree) parts.push(quote.code(tree.branch));
  if (trouble) parts.push(trouble);
  if (failsAlone) parts.push(t("fails the check on its own", "单独检查未通过"));
  if (summary?.trim()) parts.push(quote.markdown(summary));
  return `- ${parts.join(" · ")}`;
}

// Helpers

function leave(paths, trouble) {
  if (paths.length) log(`${trouble}: ${paths.join(", ")}`);
  for (const file of paths) leftAlone.push({ file, trouble });
}

function without(items, unwanted) {
  return items.filter((item) => !unwanted.includes(item));
}

// The reset drops whatever the command left behind.
async function check(cwd) {
  const tip = await git("rev-parse HEAD", cwd);
  const done = await sh(verify, { cwd, check: true });
  if ((await git("rev-parse HEAD", cwd)) !== tip) await reset(cwd, tip);
  const tail = (done.stdout + done.stderr).slice(-1500);
  return { passed: done.code === 0, output: `${tail}\nExit code ${done.code}.` };
}

function reset(cwd, commit) {
  return git(`reset --hard ${commit}`, cwd, { readOnly: false });
}

// Read-only where it can be, so that retrying one file leaves the results of the others standing.
async function git(command, cwd, { readOnly = true } = {}) {
  const done = await sh(`git ${command}`, { cwd, readOnly, repeatable: true });
  if (done.code) throw new Error(`git ${command} failed: ${done.stderr}`);
  return done.stdout.trimEnd();
}
