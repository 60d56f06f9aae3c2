export const meta = {
  name: "compose",
  description: "Take a coding task from idea to a tested, reviewed change",
  whenToUse: "A feature, fix or refactoring that deserves a design, tests and a review.",
  phases: ["Prepare", "Brainstorm", "Design", "Implement", "Verify", "Review", "Fix", "Report"],
  permissions: [{ permission: "bash", reason: "Run git and your tests in the run's worktrees" }],
  args: {
    type: "object",
    properties: {
      task: {
        type: "string",
        pattern: "\\S",
        format: "multiline",
        title: "Task",
        description: "What to build, fix or change.",
      },
      verify: {
        type: "string",
        format: "command",
        title: "Check command",
        description: "Your tests, with any type check and build. An agent looks for it if left empty.",
      },
      expect_failing: {
        type: "boolean",
        default: false,
        title: "The check fails today, and this task is to mend it",
      },
      type: {
        enum: ["feature", "bugfix", "refactor", "feedback"],
        title: "Kind of task",
        description: "Guessed if left empty.",
      },
      feature_name: {
        type: "string",
        title: "Name",
        description: "Names the documents. Give an earlier feature's name to amend them.",
      },
      skip_brainstorm: { type: "boolean", default: false, title: "Skip the brainstorm" },
      skip_report: { type: "boolean", default: false, title: "Skip the report" },
      isolate_worktrees: { type: "boolean", default: true, title: "Work on independent tasks at once" },
      maxConcurrent: { type: "integer", minimum: 1, default: 8, title: "Most tasks at once" },
      _composeDocsDir: {
        type: "string",
        default: "docs/compose",
        title: "Documents folder",
        description: "Where the spec, plan and report go, as part of the change.",
      },
    },
    required: ["task"],
  },
};

const ATTEMPTS = 3;
const FIX_ROUNDS = 2;
const LONGEST_DIFF = 60_000;
const COULD_NOT_RUN = [124, 126, 127]; // exit codes: timed out, not executable, not found
const KINDS = {
  bugfix: /\b(fix|bug|crash)|修复|报错|崩溃/i,
  refactor: /\brefactor|重构/i,
  feedback: /\bfeedback|反馈/i,
};
const READER = { readOnly: true, tools: ["read", "glob", "grep"] };
const WRITER = { tools: [...READER.tools, "edit", "write", "bash", "skill"] };
const TEXT = { type: "string" };
const TEXTS = { type: "array", items: TEXT };
const BOOLEAN = { type: "boolean" };
const TASK = object({ id: TEXT, description: TEXT, acceptance: TEXT, dependsOn: TEXTS });

unpackJsonTask();
if (!args.task.trim()) {
  problem("The JSON that was given holds no task.");
  return { error: "no-task" };
}

const type = args.type ?? guessKind();
const request =
  `The user's request (${type}), whose language you use for prose ` +
  `(code keeps the project's conventions):\n${args.task}`;
const docsDir = documentsFolder();
const t = localize(args.task); // picks the English or the Chinese
const stats = { agents: 0, phases: meta.phases.length, parallelBatches: 0, durationMs: 0 };
// The steps fill this in, so that a run that stops early still gives its history.
const result = {
  brainstorm: null,
  type,
  design: null,
  batches: [],
  implementHistory: [],
  verifyHistory: [],
  review: null,
  fixHistory: [],
  reviewFixes: 0,
  finalReport: null,
};
const { dry } = await runInfo();
let tree = await worktree(); // holds the change; merging tasks gives a new one

phase("Prepare");
const base = await git("rev-parse HEAD");
const prefix = await git("rev-parse --show-prefix");
const verify = args.verify?.trim() || (await findCheckCommand());
if (verify) await requireUsableCheck();
const earlier = await earlierFeatures();

if (!args.skip_brainstorm) {
  phase("Brainstorm");
  result.brainstorm = await brainstorm();
}
const feature = nameFeature();

phase("Design");
const design = await writeDesign();
if (!design) return stop("design-failed", t("The design failed.", "设计失败。"));
const tasks = withDistinctIds(design.tasks);
result.design = { tasks, spec: doc("specs"), plan: doc("plans") };
const { batches, cycleNodes } = inBatches();
if (cycleNodes) {
  const why = t("The plan's tasks depend on each other in a circle.", "计划中的任务循环依赖。");
  return { ...stop("design-cycle", why), cycleNodes };
}
result.batches = batches.map((batch) => batch.map((task) => task.id));
await writeDoc("specs", design.spec);
await writeDoc("plans", design.plan);
await commitDocs();

for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
  phase("Implement");
  if (!(await implement())) return stopAtConflict();

  phase("Verify");
  result.verifyHistory.push(await check());
  if (!tasks.every(isDone)) continue;
  if (!checkFails()) break;
  if (attempt < ATTEMPTS) await debug(attempt);
}
const undone = tasks.filter((task) => !isDone(task));
if (undone.length || checkFails()) {
  const notDone = undone.map((task) => t("Not done: ", "未完成：") + task.description);
  return stop("verify-exhausted", ...notDone, ...checkGaps());
}

let diff;
for (let round = 1; ; round++) {
  phase("Review");
  diff = await diffForReview();
  if (!diff && !dry) return stop("merge-failed", t("No code was changed.", "没有修改任何代码。"));
  result.review = await review(round);
  if (!result.review?.critical.length || round > FIX_ROUNDS) break;

  phase("Fix");
  if (!(await fixFindings(round))) return stopAtConflict();
  result.verifyHistory.push(await check());
}

let outcome = finish([...checkGaps(), ...reviewGaps()]);
if (!args.skip_report) {
  phase("Report");
  outcome = await addReport(outcome);
}
if (outcome.readyToMerge) {
  const sha = await git("rev-parse HEAD");
  outcome.merge = { ...outcome.merge, committed: true, action: "commit", sha };
}
return outcome;

// Prepare

// The arguments may come as one string that holds a JSON object.
function unpackJsonTask() {
  if (!args.task.trim().startsWith("{")) return;
  try {
    Object.assign(args, { task: "" }, JSON.parse(args.task));
  } catch {
    // It is not JSON, so it is the task.
  }
}

function guessKind() {
  return Object.keys(KINDS).find((kind) => KINDS[kind].test(args.task)) ?? "feature";
}

function documentsFolder() {
  const folder = args._composeDocsDir.trim().replace(/\/+$/, "");
  const isAbsolute = /^([/\\]|\w:)/.test(folder);
  const leadsUp = folder.split(/[/\\]/).includes("..");
  if (!folder || isAbsolute || leadsUp) {
    throw new Error("The documents folder must be a relative path inside the project.");
  }
  return folder;
}

async function findCheckCommand() {
  const found = await hire(
    "Find the one shell command that this project's developers use to run its tests, joined with && to " +
      "its type check and build if it has them. Go by its CI settings, manifests and contributor notes. " +
      "It will run from your working folder, with no network and no person. " +
      "Give an empty command if there are no tests.",
    { ...READER, label: "Find the check command", schema: object({ command: TEXT }) },
  );
  if (!found) {
    throw new Error(
      "The search for a check command failed. Resume the run, or start one with the command filled in.",
    );
  }
  const command = found.command.trim();
  log(`Check command: ${command || "none"}`);
  return command;
}

async function requireUsableCheck() {
  const before = await check();
  if (before.allPassed) return;
  if (args.expect_failing && !COULD_NOT_RUN.includes(before.code)) return;
  throw new Error(
    "The check fails in a fresh worktree, before any change. Mend it or the project's setup command, " +
      "then start a new run. If it runs and the task is to mend it, set expect_failing.\n" +
      `$ ${verify}\n${before.failures}`,
  );
}

// The names of the specs that the project already has.
async function earlierFeatures() {
  const listing = await git(`-c core.quotePath=false ls-files -- ${quote.shell(`${docsDir}/specs`)}`);
  return listing.match(/[^/\n]+(?=\.md$)/gm) ?? [];
}

// Brainstorm and Design

async function brainstorm() {
  const ideas = await hire(
    "Study the code that this request touches. Weigh two or three approaches and choose the simplest " +
      "that fully meets it. Give that approach, and the context a designer needs: files, conventions, " +
      `and your assumptions. If the request amends one of the earlier features in ${docsDir}/specs ` +
      `(${earlier.join(", ") || "there are none"}), give its name as amends; else leave that empty.\n\n` +
      request,
    { ...READER, label: "Brainstorm", schema: object({ approach: TEXT, context: TEXT, amends: TEXT }) },
  );
  if (!ideas) log("The brainstorm failed, so the design starts without it.");
  return ideas;
}

// An earlier feature's documents are written over only when this amends it.
function nameFeature() {
  const given = args.feature_name?.trim();
  const stem = slugOf(given || args.task);
  const amended = given ? stem : result.brainstorm?.amends;
  if (earlier.includes(amended)) return { slug: amended, amends: true };

  let slug = stem;
  for (let n = 2; earlier.includes(slug); n++) slug = `${stem}-${n}`;
  return { slug, amends: false };
}

function slugOf(words) {
  const dashed = words.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  const short = [...dashed].slice(0, 60).join("");
  return short.replace(/^-|-$/g, "") || "compose-run";
}

function writeDesign() {
  let prompt =
    "Design this change, reading the code as you need. Give a short spec (behaviour, edge cases, what is " +
    "out of scope) and a plan, both in Markdown, and the plan's tasks. Use as few tasks as will do, each " +
    "with its own tests and an acceptance criterion that can be checked. Tasks run at the same time " +
    "unless dependsOn lists another's id, so two that edit the same file must be ordered.";
  if (feature.amends) {
    prompt += ` This amends ${doc("specs")} and ${doc("plans")}: `;
    prompt += "give both in full, and tasks only for what is new.";
  }
  prompt += `\n\n${request}`;
  if (result.brainstorm) {
    prompt += `\n\nThe chosen approach:\n${result.brainstorm.approach}\n\n${result.brainstorm.context}`;
  }
  const schema = object({ spec: TEXT, plan: TEXT, tasks: { type: "array", minItems: 1, items: TASK } });
  return hire(prompt, { ...READER, label: "Design", schema });
}

function withDistinctIds(planned) {
  const ids = new Set();
  for (const task of planned) {
    while (!task.id.trim() || ids.has(task.id)) task.id += "+";
    ids.add(task.id);
  }
  return planned;
}

// Each batch needs only those before it. Tasks that fit in none are in a cycle, or wait for one.
function inBatches() {
  const ordered = [];
  let left = tasks;
  while (left.length) {
    const free = left.filter((task) => !needs(task).some((other) => left.includes(other)));
    if (!free.length) return { cycleNodes: left.map((task) => task.id) };
    ordered.push(free);
    left = left.filter((task) => !free.includes(task));
  }
  return { batches: ordered };
}

function needs(task) {
  return tasks.filter((other) => task.dependsOn.includes(other.id));
}

// Implement. The functions that build give false if a merge conflict is left.

async function implement() {
  for (const batch of batches) {
    const ready = batch.filter((task) => !isDone(task) && needs(task).every(isDone));
    if (!(await buildAll(ready, result.implementHistory))) return false;
  }
  return true;
}

async function buildAll(todo, history) {
  const width = args.isolate_worktrees ? Math.max(1, args.maxConcurrent) : 1;
  for (let at = 0; at < todo.length; at += width) {
    if (!(await buildTogether(todo.slice(at, at + width), history))) return false;
  }
  return true;
}

// Several tasks get a worktree each, which are then merged into one.
async function buildTogether(group, history) {
  const forks = group.length > 1 ? await Promise.all(group.map(() => worktree(tree))) : [tree];
  const statuses = await parallel(group.map((task, i) => () => build(task, forks[i])));
  for (const [i, task] of group.entries()) {
    task.status = statuses[i] ?? "failed";
    history.push({ id: task.id, status: task.status });
  }
  if (group.length === 1) return true;

  stats.parallelBatches++;
  tree = await worktree(forks);
  if (!tree.conflicts.length) return true;
  return (await resolveConflicts(group)) !== null;
}

async function build(task, fork) {
  const start = await git("rev-parse HEAD", fork);
  const projectCheck = verify ? ` The project's check is ${quote.code(verify)}.` : "";
  const reply = await hire(
    "Do one task of a larger change; other agents do the rest. " +
      `The design is in ${doc("specs")} and ${doc("plans")}.\n\n` +
      `Your task: ${task.description}\nDone when: ${task.acceptance}\n\n` +
      "Where behaviour changes, first write a test and see it fail, then make it pass. " +
      `Never weaken a test or its settings.${projectCheck} Do not commit. ` +
      `Set done to false if you could not finish.\n\n${request}`,
    { ...WRITER, cwd: fork, label: task.description, schema: object({ done: BOOLEAN, summary: TEXT }) },
  );
  if (!reply?.done) return "failed";
  const end = await git("rev-parse HEAD", fork);
  return end === start ? "pristine" : "ok";
}

function resolveConflicts(group) {
  const files = quote.shell(tree.conflicts.map((file) => `:(top,literal)${file}`));
  const noMarkersLeft = `! git grep -nE '^(<{7}|>{7}) ' -- ${files}`;
  return hire(
    `These tasks were done side by side and merged:\n${bullets(group.map((task) => task.description))}\n\n` +
      "Resolve the conflicts so that every task's work survives, and remove the markers. " +
      `From the repository's root, the files are:\n${tree.conflicts.join("\n")}`,
    { ...WRITER, label: "Resolve conflicts", check: noMarkersLeft },
  );
}

function isDone(task) {
  return task.status === "ok" || task.status === "pristine";
}

// Verify

// The reset drops whatever the command left behind.
async function check() {
  if (!verify) return { allPassed: false };
  const tip = await git("rev-parse HEAD");
  const { code, stdout, stderr } = await sh(verify, { cwd: tree, check: true });
  await git(`reset --hard ${tip}`);
  const checked = { command: verify, code, allPassed: code === 0 };
  if (code) checked.failures = (stdout + stderr).slice(-6000);
  return checked;
}

function checkFails() {
  return Boolean(verify) && !result.verifyHistory.at(-1).allPassed;
}

function checkGaps() {
  if (!verify) {
    return [t("There is no check command, so nothing was tested.", "没有检查命令，未做任何测试。")];
  }
  return checkFails() ? [t(`The check fails: ${verify}`, `检查未通过：${verify}`)] : [];
}

function debug(attempt) {
  const { failures } = result.verifyHistory.at(-1);
  return hire(
    `${quote.code(verify)} fails after the change designed in ${doc("specs")}. Reproduce the failure, ` +
      "find its cause and mend that. Never weaken a test or its settings. Do not commit." +
      quote.code(`${failures}\n`) +
      request,
    { ...WRITER, label: `Debug ${attempt}` },
  );
}

// Review and Fix

async function diffForReview() {
  const notTheDesign = quote.shell(`:(exclude,literal)${doc("specs")}`, `:(exclude,literal)${doc("plans")}`);
  const whole = await git(`diff --no-color --no-ext-diff ${base} HEAD -- :/ ${notTheDesign}`);
  if (whole.length <= LONGEST_DIFF) return whole;
  log("The diff is too long to hand over whole, so the reviewer gets its start and the list of files.");
  const files = await git(`diff --stat=200 ${base} HEAD`);
  return `${whole.slice(0, LONGEST_DIFF)}\n[Cut here. Read the rest in the files:]\n${files}`;
}

function review(round) {
  const criteria = bullets(tasks.map((task) => task.acceptance));
  return hire(
    `Review this change, which your working folder already holds, against ${doc("specs")}. First see ` +
      "that each criterion is met, then judge the code. Critical means an unmet criterion, a bug, a " +
      "security hole, or a test that was weakened or proves nothing. Make each finding stand alone, with " +
      "its file. Set readyToMerge only if you would merge it as it is.\n\n" +
      `The criteria:\n${criteria}\n\n${request}` +
      quote.code(`${diff}\n`),
    {
      ...READER,
      label: `Review ${round}`,
      schema: object({ critical: TEXTS, important: TEXTS, minor: TEXTS, readyToMerge: BOOLEAN }),
    },
  );
}

function fixFindings(round) {
  result.reviewFixes++;
  const fixes = result.review.critical.map((finding, i) => ({
    id: `fix-${round}.${i + 1}`,
    description: `Mend this review finding: ${finding}`,
    acceptance: "The finding no longer holds.",
  }));
  return buildAll(fixes, result.fixHistory);
}

function reviewGaps() {
  if (!result.review) {
    return [t("The reviewer failed, so nobody has reviewed this.", "审阅失败，此修改未经审阅。")];
  }
  const { critical, important, readyToMerge } = result.review;
  if (readyToMerge) return critical;
  return [...critical, t("The reviewer does not approve. ", "审阅者未批准。") + important.join(" ")];
}

// Report

async function addReport(verdict) {
  const account = await hire(
    "Write a short Markdown account of this change for whoever merges it: what it does, how to use it, " +
      "and the review's remaining points. Say nothing about whether tests pass or it is ready; that is " +
      `added for you.\n\n${request}\n\nThe review: ${JSON.stringify(result.review)}` +
      quote.code(`${diff}\n`),
    { label: "Report", tools: [] },
  );
  const finalReport = { path: doc("reports"), written: account !== null };
  const summary = `${verdict.summary}\n\n${account ?? t("The report's writer failed.", "报告撰写失败。")}`;
  if (account) await writeDoc("reports", `${summary}\n`);
  await commitDocs();

  // The report is part of the change, so the check must hold with it too.
  if (account && verdict.readyToMerge) {
    result.verifyHistory.push(await check());
    if (checkFails()) {
      const refused = finish(checkGaps());
      await writeDoc("reports", `${refused.summary}\n\n${account}\n`);
      return { ...refused, finalReport };
    }
  }
  return { ...verdict, summary, finalReport };
}

// The run's result. A change is ready only if it has no gaps.
function finish(gaps) {
  if (!dry) gaps.forEach((gap) => problem(gap));
  stats.durationMs = performance.now();
  return {
    summary: gaps.length ? notReady(gaps) : readyInReview(),
    readyToMerge: !gaps.length,
    ...result,
    merge: { committed: false, action: "none", branch: tree.branch },
    stats,
  };
}

function notReady(gaps) {
  return `**${t("Not ready to merge", "尚不能合并")}**\n\n${bullets(gaps.map(quote.markdown))}`;
}

function readyInReview() {
  return t(
    `**Ready in Review.** ${quote.code(verify)} passes, and the reviewer approves.`,
    `**可在审阅中合并。** ${quote.code(verify)} 已通过，审阅者已批准。`,
  );
}

function stop(error, ...gaps) {
  return { ...finish(gaps), error };
}

function stopAtConflict() {
  return stop("merge-failed", t("Merge conflicts were left unresolved.", "合并冲突未解决。"));
}

// Helpers

function hire(prompt, options) {
  stats.agents++;
  return agent(prompt, { cwd: tree, ...options });
}

function doc(kind) {
  return `${docsDir}/${kind}/${feature.slug}.md`;
}

function writeDoc(kind, content) {
  return writeFile(`${tree.directory}/${prefix}${doc(kind)}`, content);
}

// Any command in a worktree commits what was written there.
function commitDocs() {
  return git("status --short");
}

async function git(command, cwd = tree) {
  const done = await sh(`git ${command}`, { cwd, repeatable: true });
  if (done.code) throw new Error(`git ${command} failed: ${done.stderr}`);
  return done.stdout.trimEnd();
}

function bullets(items) {
  return items.map((item) => `- ${item}`).join("\n");
}

// The schema of an object that has all these properties.
function object(properties) {
  return { type: "object", properties, required: Object.keys(properties) };
}
