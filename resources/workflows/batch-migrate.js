export const meta = {
  name: "batch-migrate",
  title: "Change many files",
  group: "Code",
  description: "One change across a codebase, tried on three files first.",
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
    examples: [
      {
        change: "Where a source file has no opening comment, add one line that says what it is for.",
        maxFiles: 10,
      },
    ],
  },
};

const PILOT_FILES = 3;
const LONGEST_FILE = 50_000; // characters that go into a prompt
const OUTPUT_LINES = 30;
const READER = { readOnly: true, tools: ["read", "glob", "grep"] };
const { text, list, object } = Schema;

const verify = args.verify?.trim();
const target = args.target.trim() || ".";
const t = await translator(args.change);
const GO = t("Change the rest");
const AGAIN = t("Run the pilot again");
const STOP = t("Stop here");
const leftAlone = [];
const { dry } = await runInfo();

phase("Discover");
const tracked = await trackedFiles();
const ground = await worktree(); // every change starts from this one
const base = await Git.head(ground);
const prefix = await Git.read("rev-parse --show-prefix", ground);
if (verify) await requireCheck(verify, ground);
const commitMessage = await Git.messageSchema(ground);
const editor = {
  tools: [...READER.tools, "edit", "write"],
  schema: object({ summary: text }, { commitMessage }),
};
const named = await findFiles();
if (!named.length) return t("The search found no file that needs this change.");
const files = await chooseFiles();

phase("Pilot");
const pilot = await runPilot(files.slice(0, PILOT_FILES), files.slice(PILOT_FILES));

phase("Migrate");
const results = [...pilot.results];
if (pilot.stopped) leave(pilot.rest, t("stopped after the pilot"));
else results.push(...(await migrateAll(pilot.rest, pilot.change)));

phase("Verify");
const { ready, verdict } = await verifyAll();
for (const { file, tree, trouble } of results) {
  if (tree && trouble) problem(`${file}: ${trouble}`);
}
return report();

// Discover

async function trackedFiles() {
  if (!(await exists(target))) throw new Error(`There is no folder ${target} in this project.`);
  const listing = await Git.read(`--literal-pathspecs ls-files -z -- ${quote.shell(target)}`);
  const paths = new Set(listing.split("\0").filter(Boolean));
  if (!paths.size && !dry) throw new Error(`Git tracks no file in ${target}.`);
  return paths;
}

async function findFiles() {
  const found = await agent(
    `List every file under "${target}" that needs this change, as bare paths from your working folder. ` +
      "Search for each way that the old form can be written. Leave out generated and vendored files, " +
      `and change nothing.\n\nThe change:\n${args.change}`,
    { ...READER, label: "Find the files", cwd: ground, schema: list(text) },
  );
  if (!found) {
    throw new Error(
      "The search for files failed, so nothing is known about what needs changing. " +
        "Resume the run to try again.",
    );
  }
  const withSlashes = found.map((file) => file.trim().replaceAll("\\", "/"));
  return [...new Set(withSlashes.map((file) => file.replace(/^(\.\/)+/, "")))];
}

async function chooseFiles() {
  const real = named.filter((file) => dry || tracked.has(file));
  const offered = real.slice(0, args.maxFiles);
  leave(without(named, real), t("not a tracked file in the folder"));
  leave(without(real, offered), t("over the limit of {most} files", { most: args.maxFiles }));
  if (!offered.length) return [];

  const question = t(
    "These files seem to need the change. Untick any to leave alone. " +
      "The first {pilot} are done as a pilot.",
    { pilot: PILOT_FILES },
  );
  const ticked = await ask(question, { schema: list({ enum: offered }), default: offered });
  leave(without(offered, ticked), t("you left it out"));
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
      if (tree) await Git.reset(base, tree); // a worktree that is back at its base leaves Review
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
  const diffs = await pipeline(tried, lineWithDiff);
  const estimate = t(
    "At the pilot's rate, the other {more} would cost about **{cost}**. " +
      "If you change the instruction, the pilot files are done again.",
    { more, cost },
  );
  return ask(`${estimate}\n\n${Markdown.list(diffs)}`, {
    schema: object({
      next: { enum: [GO, AGAIN, STOP], title: t("Next") },
      change: { ...meta.args.properties.change, title: t("Instruction"), description: "" },
    }),
    // With nobody watching, a pilot that changed nothing stops the spending.
    default: { change, next: tried.some((result) => result.tree) ? GO : STOP },
  });
}

async function lineWithDiff(result) {
  const diff = result.tree && (await Git.diff(`${base} HEAD`, result.tree));
  if (!diff) return line(result);
  const shown = diff.length > 4000 ? `${diff.slice(0, 4000)}\n…` : diff;
  return line(result) + quote.code(shown);
}

// Migrate

async function migrateAll(paths, change) {
  const done = await pipeline(paths, (file) => migrate(file, change));
  return done.map((result, i) => result ?? { file: paths[i], trouble: t("it could not be checked") });
}

async function migrate(file, change) {
  const reply = await agent(
    `Make this change in one file:\n\n${change}\n\n` +
      "Other agents are making it in the other files, so edit no other file, even one that this breaks. " +
      "Change nothing that the instruction does not call for. If the file needs no change, leave it and " +
      "say why. Summarise in one sentence, in the language of the instruction.\n\n" +
      (await fileForPrompt(file)),
    { ...editor, label: file, isolation: "worktree", base: ground },
  );
  if (!reply) return { file, trouble: t("its agent failed") };
  const { summary, _worktree: tree } = reply;
  if (!tree) return { file, summary, trouble: t("not changed") };

  return inspect({ file, summary, tree, change });
}

// Adds what is wrong with a changed file's worktree, if anything is.
async function inspect(result) {
  const { file, tree } = result;
  const allButThisFile = `:/ ${quote.shell(`:(exclude,literal)${file}`)}`;
  const others = await Git.diff(`--name-only ${base} HEAD -- ${allButThisFile}`, tree);
  const trouble = others && t("it also changed ") + quote.markdown(others);
  const check = verify ? await runCheck(verify, tree) : { passed: true };
  return { ...result, trouble, failsAlone: !check.passed, failure: check.passed ? "" : ending(check) };
}

// Handing the text over saves the agent the turn in which it would read it.
async function fileForPrompt(file) {
  const name = JSON.stringify(file);
  const content = await readFile(`${ground.directory}/${prefix}${file}`).catch(() => null);
  if (content === null || content.length > LONGEST_FILE) return `Yours is the file ${name}: read it first.`;
  return `Yours is the file ${name}: here is all of it, so you need not read it.${quote.code(`${content}\n`)}`;
}

// Verify

// Gives the results that are ready to merge, and a verdict.
async function verifyAll() {
  if (!verify || !usable().length) return { ready: usable(), verdict: t("**Nothing was tested.**") };
  let together = await checkTogether(usable());
  if (!together.passed && (await mendFailures())) together = await checkTogether(usable());

  const failing = usable().filter((result) => result.failsAlone);
  if (together.passed && usable().length) {
    const verdict = failing.length
      ? t("**The changes pass the check only together: merge all of them or none.**")
      : t("Each change passes the check, alone and with the others.");
    return { ready: usable(), verdict };
  }
  for (const { file } of failing) problem(`${file}: ${t("fails the check on its own")}`);
  const rest = without(usable(), failing);
  if (failing.length && rest.length) {
    together = await checkTogether(rest);
    if (together.passed) {
      const names = failing.map(({ file }) => quote.code(file)).join(", ");
      const verdict = t("**The check fails in {names}.** The rest pass it, alone and together.", { names });
      return { ready: rest, verdict: verdict + quote.code(`${failing[0].failure}\n`) };
    }
  }
  if (rest.length) problem(`Together, these fail the check: ${rest.map(({ file }) => file).join(", ")}`);
  const output = together.passed ? "" : quote.code(`${ending(together)}\n`);
  return { ready: [], verdict: t("**Together, the changes fail the check.**") + output };
}

function usable() {
  return results.filter((result) => result.tree && !result.trouble);
}

async function checkTogether(changed) {
  if (!changed.length) return { passed: true };
  // Each holds one file, so they cannot conflict.
  const checkouts = changed.map(
    ({ tree, file }) => `checkout ${tree.branch} -- ${quote.shell(`:(literal)${file}`)}`,
  );
  await Git.run(checkouts.join(" && git "), ground);
  const together = await runCheck(verify, ground);
  await Git.reset(base, ground);
  return together;
}

// Gives each file that fails on its own one more try, and says whether any had one.
async function mendFailures() {
  const failing = usable().filter((result) => result.failsAlone);
  // When most fail alone they need each other, and no one file's agent can mend that.
  if (!failing.length || failing.length > Math.max(PILOT_FILES, usable().length / 2)) return false;
  await pipeline(failing, async (result) => Object.assign(result, await mend(result)));
  return true;
}

async function mend(result) {
  const { file, tree, change, failure } = result;
  const reply = await agent(
    `Mend the file ${JSON.stringify(file)}: since this change was made in it, ${quote.code(verify)} fails.` +
      `\n\n${change}\n\nKeep the change, and edit no other file. If the check fails only because other ` +
      "files have yet to be changed, leave it. Summarise the file's whole change in one sentence, in the " +
      `language of the instruction.${quote.code(`${failure}\n`)}`,
    { ...editor, label: `Mend ${file}`, cwd: tree },
  );
  const mended = await inspect({ ...result, summary: reply?.summary ?? result.summary });
  if (await Git.diff(`--name-only ${base} HEAD`, tree)) return mended;
  return { ...mended, trouble: t("not changed") };
}

// The last whole lines of a check's output, without the stack frames that lie in installed packages.
function ending({ output, code }) {
  const lines = output.trimEnd().split("\n");
  const own = lines.filter((line) => !/^\s+at .*(node_modules|node:)/.test(line));
  const last = own.slice(-OUTPUT_LINES).map((line) => (line.length > 300 ? `${line.slice(0, 300)}…` : line));
  return [...last, `Exit code ${code}.`].join("\n");
}

function report() {
  const verified = verify ? ready.length : 0;
  const count = t("Verified: {verified} of {all} files. ", { verified, all: named.length });
  const attention = [...without(results, ready), ...leftAlone];
  const readyTitle = verify ? t("Ready in Review") : t("Changed, untested");
  return (
    count +
    verdict +
    Markdown.section(t("Needs attention"), attention.map(line)) +
    Markdown.section(readyTitle, ready.map(line))
  );
}

function line({ file, tree, trouble, summary, failsAlone }) {
  const parts = [quote.code(file)];
  if (tree) parts.push(quote.code(tree.branch));
  if (trouble) parts.push(trouble);
  if (failsAlone) parts.push(t("fails the check on its own"));
  if (summary?.trim()) parts.push(quote.markdown(summary));
  return parts.join(" · ");
}

// Helpers

function leave(paths, trouble) {
  if (paths.length) log(`${trouble}: ${paths.join(", ")}`);
  for (const file of paths) leftAlone.push({ file, trouble });
}

function without(items, unwanted) {
  return items.filter((item) => !unwanted.includes(item));
}
