export const meta = {
  name: "research-experiment",
  title: "Improve a number",
  group: "Code",
  description: "Experiments, one at a time. Only measured gains are kept.",
  whenToUse: "A command prints a number, such as a loss or a time, and you want it better.",
  phases: ["Baseline", "Loop", "Audit", "Report"],
  permissions: [{ permission: "bash", reason: "Run git and your evaluation in the run's worktrees" }],
  args: {
    type: "object",
    properties: {
      goal: {
        type: "string",
        pattern: "\\S",
        format: "multiline",
        title: "Goal",
        description: "What to improve, and any limits on how.",
      },
      evalCmd: {
        type: "string",
        pattern: "\\S",
        format: "command",
        title: "Evaluation command",
        description: "Prints the metric, within 30 minutes.",
      },
      metric: {
        type: "string",
        pattern: "\\S",
        title: "Metric",
        description:
          "The word before the number in the output, such as loss, or a description of where it is.",
      },
      editable: {
        type: "string",
        pattern: "[^\\s,，]",
        title: "Files that may change",
        description: "Files, folders or globs, separated by commas. Leave the evaluator out.",
      },
      guardCmd: {
        type: "string",
        format: "command",
        title: "Guard command",
        description: "A trial is dropped unless this passes.",
      },
      lowerIsBetter: { type: "boolean", default: true, title: "Lower is better" },
      maxIters: { type: "integer", minimum: 1, default: 15, title: "Most trials" },
      targetValue: { type: "number", title: "Target", description: "Stop once the metric beats this." },
      literature: {
        type: "boolean",
        default: false,
        title: "Search the web when stuck",
        description: "Asks for the web permission, and sends the goal to your search service.",
      },
      dir: {
        type: "string",
        format: "folder",
        default: ".",
        title: "Repository",
        description: "Must be the project that the run is in.",
      },
    },
    required: ["goal", "evalCmd", "metric", "editable"],
    examples: [
      {
        goal: "Shorten the README without losing any fact or instruction.",
        evalCmd: "printf 'bytes '; git grep -h '' -- ':(icase)readme*' | wc -c",
        metric: "bytes",
        editable: "README*, Readme*, readme*",
        maxIters: 3,
      },
    ],
  },
};

const TRIAL_MS = 30 * 60_000;
const REFINE_AFTER = 3; // failures in a row
const PIVOT_AFTER = 5;
const MOST_PIVOTS = 3;
const LONGEST_DIFF = 60_000;
const COLUMNS = ["iter", "commit", "metric", "delta", "verdict", "description"];
const READER = { readOnly: true, tools: ["read", "glob", "grep"] };
const { text, boolean, object } = Schema;

const folder = `.mimoflow/reports/experiment-${dateStamp()}`;
const editable = args.editable
  .split(/[,，\n]/)
  .map((each) => each.trim())
  .filter(Boolean);
const guardCmd = args.guardCmd?.trim();
const setting =
  `The goal, whose language you write in:\n${args.goal}\n\n` +
  `The metric is "${args.metric}", printed by ${quote.code(args.evalCmd)}. ` +
  `${args.lowerIsBetter ? "Lower" : "Higher"} is better.`;
const t = await translator(args.goal);
const { dry } = await runInfo();

phase("Baseline");
await requireWorkspace(args.dir);
const leads = args.literature ? await websearch(args.goal.trim().slice(0, 400)) : "";
// Agents work on the bench, and only their commits reach the lab. So none can touch what measures it.
const lab = await worktree();
const bench = await worktree();
const base = await Git.head(lab);
await requireEditableFiles();
await save(".gitignore", "*\n");
const { baseline, pattern } = await measureBaseline();
const trials = [
  { iter: 0, commit: base, metric: baseline, delta: 0, verdict: "KEPT", description: "baseline" },
];
const editableText = quote.markdown(editable.join(", "));
await save("PLAN.md", `${setting}\n\nBaseline: ${baseline} at ${base}. Editable: ${editableText}\n`);

phase("Loop");
const pivots = await runTrials();
await Git.reset(base, bench); // a worktree that is back at its base leaves Review

phase("Audit");
const { auditClean, notes } = await auditGains();

phase("Report");
const summary = await summarise();
await save("artifacts/results.tsv", table());
await save("artifacts/AUDIT.md", notes.join("\n"));
await save("REPORT.md", summary);
return {
  summary,
  chart: chart(),
  baseline,
  best: best().metric,
  iterations: trials.length - 1,
  stopReason: stopReason(),
  auditClean,
  report: `${folder}/REPORT.md`,
};

// Baseline

async function requireEditableFiles() {
  if (dry) return;
  const globs = editable.map((each) => `:(glob)${each}`);
  const matching = await Git.read(`ls-files -- ${quote.shell(globs)}`, lab);
  if (!matching) throw new Error(`No committed file matches: ${editable.join(", ")}`);
}

// Gives the first number, and the regular expression that reads it from the evaluation's output.
async function measureBaseline() {
  const first = await measure(base, 0);
  await Git.reset(base, lab);
  if (!first.ran || !first.guarded) {
    throw new Error(
      `The ${first.ran ? "guard" : "evaluation"} fails before any change is made. ` +
        `Correct that command, or get it to pass in your project first.\n${first.tail}`,
    );
  }

  let expression = numberAfter(args.metric.trim());
  if (numberIn(first.output, expression) === null && /\d/.test(first.output)) {
    expression = await askForPattern(first.output);
  }
  const number = numberIn(first.output, expression);
  if (number === null) {
    throw new Error(`The evaluation printed no number for "${args.metric}".\n${first.tail}`);
  }
  return { baseline: number, pattern: expression };
}

// Matches `loss 0.5`, `loss=5e-1` and `"loss": 1,234.5`.
function numberAfter(word) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const separator = /["']?(?:[ \t]*[:=：][ \t]*|[ \t]+)/;
  const number = /[-+]?(?:nan|inf|(?:\d+(?:,\d+)*\.?\d*|\.\d+)(?:e[-+]?\d+)?)/;
  return `(?<![\\w-])${escaped}${separator.source}(${number.source})`;
}

async function askForPattern(output) {
  const found = await agent(
    "Write a JavaScript regular expression whose first group captures this metric in the output below, " +
      `whatever its value: ${args.metric}\n` +
      "The last match is used, with the flags gim. If the metric is not there, give an empty pattern." +
      quote.code(output.slice(-6000)),
    { label: "Find the metric", tools: [], schema: object({ pattern: text }) },
  );
  if (!found) throw new Error("The agent that looks for the metric failed. Resume the run to try again.");
  log(`The metric is read with /${found.pattern}/.`);
  return found.pattern;
}

// Loop

// Gives how often it had to turn to a different kind of idea.
async function runTrials() {
  let failures = 0;
  let turns = 0;
  let advice = "";
  while (trials.length <= args.maxIters && turns < MOST_PIVOTS && !reachedTarget()) {
    const iter = trials.length;
    const done = await trial(iter, advice);
    trials.push({ iter, ...done });
    log(`Trial ${iter}: ${done.verdict} ${done.metric ?? ""}`);
    await Git.reset(best().commit, lab);
    await save("artifacts/results.tsv", table());

    failures = done.verdict === "KEPT" ? 0 : failures + 1;
    if (failures < REFINE_AFTER) {
      advice = "";
    } else if (failures < PIVOT_AFTER) {
      advice = "Several trials in a row have failed: work out why, and refine the most promising.";
    } else {
      failures = 0;
      turns++;
      advice = "This line of attack is spent: try a different kind of idea.";
      if (turns === 2 && leads) advice += `\n\nLeads from a web search:\n${leads}`;
    }
  }
  return turns;
}

async function trial(iter, advice) {
  const leader = best();
  await Git.reset(leader.commit, bench);
  const reply = await makeChange(iter, advice);
  if (!reply) return { verdict: "AGENT_FAIL", description: "The agent failed." };

  const description = reply.hypothesis;
  const commit = await Git.head(bench);
  if (commit === leader.commit) {
    return { verdict: "NO_GAIN", description: `Nothing was changed. ${description}` };
  }

  const notEditable = `:/ ${quote.shell(editable.map((each) => `:(exclude,glob)${each}`))}`;
  const range = `${leader.commit} ${commit}`;
  const outside = await Git.diff(`--name-only --no-renames ${range} -- ${notEditable}`, bench);
  if (outside) {
    const why = `Changed what it may not: ${outside}. ${description}`;
    return { commit, verdict: "GUARD_FAIL", description: why };
  }

  const { output, tail, ran, guarded } = await measure(commit, iter);
  const metric = ran ? numberIn(output, pattern) : null;
  if (metric === null) return { commit, verdict: "RUN_FAIL", description, tail };

  const delta = Number((metric - leader.metric).toPrecision(10));
  if (!guarded) return { commit, metric, delta, verdict: "GUARD_FAIL", description, tail };
  return { commit, metric, delta, verdict: beats(metric, leader.metric) ? "KEPT" : "NO_GAIN", description };
}

function makeChange(iter, advice) {
  const guard = guardCmd ? ` and ${quote.code(guardCmd)} passes` : "";
  const { tail } = trials.at(-1);
  const lastFailure = tail ? `\nThe last trial ended:${quote.code(tail)}` : "";
  return agent(
    "Make one change that you expect to improve the metric, and give your hypothesis in a sentence. " +
      `It is measured after you finish, and kept only if it beats ${best().metric}${guard}. ` +
      `You may change only: ${editable.join(", ")}. Any other change voids the trial. The gain must be ` +
      `real: do not special-case the evaluation's data or print the number yourself. ${advice}\n\n` +
      `${setting}\n\nSo far (your folder holds the last KEPT):\n${table()}${lastFailure}`,
    {
      cwd: bench,
      tools: [...READER.tools, "edit", "write"],
      label: `Trial ${iter}`,
      timeoutMs: TRIAL_MS,
      schema: object({ hypothesis: text }),
    },
  );
}

async function measure(commit, iter) {
  await Git.reset(commit, lab);
  const inLab = { cwd: lab, timeoutMs: TRIAL_MS, repeatable: true };
  const evaluation = await sh(args.evalCmd, inLab);
  const ran = !evaluation.code;
  const guard = guardCmd && ran ? await sh(guardCmd, inLab) : null;

  const output = `${evaluation.stderr}\n${evaluation.stdout}`;
  const all = guard ? `${output}\n$ ${guardCmd}\n${guard.stdout}${guard.stderr}` : output;
  await save(`artifacts/run_${iter}.log`, all);
  return { output, tail: all.slice(-2000), ran, guarded: !guard?.code };
}

// The last match counts, so progress lines do not. "1,234.5" is one number.
function numberIn(output, expression) {
  if (dry) return 1;
  const matches = [...output.matchAll(new RegExp(expression, "gim"))];
  const written = matches.at(-1)?.[1];
  if (!written?.trim()) return null;
  const value = Number(written.replace(/,(?=\d{3}(\D|$))/g, ""));
  return Number.isFinite(value) ? value : null;
}

// Audit

// A dishonest gain is undone, with all that was built on it.
async function auditGains() {
  const chain = kept();
  const gains = chain.slice(1);
  const audits = await parallel(gains.map((gain, i) => () => audit(chain[i], gain)));
  const remarks = gains.map((gain, i) => auditNote(gain, audits[i]));
  const gamed = audits.findIndex((each) => each?.honest === false);
  if (gamed < 0) return { auditClean: audits.includes(null) ? null : true, notes: remarks };

  for (const gain of gains.slice(gamed)) gain.verdict = "UNDONE";
  await Git.reset(best().commit, lab);
  const { iter } = gains[gamed];
  const warning = t("**The audit rejected trial {iter}. It and all later gains were undone.**\n", { iter });
  return { auditClean: false, notes: [warning, ...remarks] };
}

async function audit(previous, gain) {
  const diff = await Git.diff(`${previous.commit} ${gain.commit}`, lab);
  if (diff.length > LONGEST_DIFF) log(`Trial ${gain.iter}: the auditor gets only the start of its diff.`);
  return agent(
    "This change improved the metric. Decide whether the gain is honest. It is not if the " +
      "change prints or alters the number, special-cases or leaks the evaluation's data, or skips work " +
      `that the goal needs. Read the evaluator to be sure.\n\n${setting}\n\n` +
      `The metric moved by ${gain.delta}.` +
      quote.code(`${diff.slice(0, LONGEST_DIFF)}\n`),
    {
      ...READER,
      cwd: lab,
      label: `Audit trial ${gain.iter}`,
      schema: object({ honest: boolean, reason: text }),
    },
  );
}

function auditNote(gain, result) {
  const said = result ? quote.markdown(result.reason) : t("**not audited: the auditor failed**");
  return `- ${t("Trial")} ${gain.iter}: ${said}`;
}

// Report

async function summarise() {
  const account = await agent(
    "Write a short Markdown account of this experiment from the table alone: what helped, what did not, " +
      "and what to try next. Only KEPT trials are in the result. UNDONE ones fell to an audit, and " +
      `AGENT_FAIL says nothing about an idea.\n\n${setting}\n\n${table()}`,
    { label: "Report", tools: [] },
  );
  const tried = trials.length - 1;
  const gains = kept().length - 1;
  const lost = trials.filter((each) => each.verdict === "AGENT_FAIL").length;
  const parts = [
    `**${quote.markdown(args.metric)}: ${baseline} → ${best().metric}**`,
    t("Trials: {tried}. Kept: {gains}. Lost to a failed agent: {lost}.", { tried, gains, lost }),
  ];
  if (notes.length) parts.push(`## ${t("Audit")}`, notes.join("\n"));
  parts.push(account ?? t("The report's writer failed."));
  return parts.filter(Boolean).join("\n\n");
}

function stopReason() {
  if (pivots === MOST_PIVOTS) return `${MOST_PIVOTS} pivots without progress`;
  if (reachedTarget()) return "target reached";
  return trials.length > args.maxIters ? "max iterations" : "undone by audit";
}

function chart() {
  const measured = trials.filter((each) => each.metric !== undefined);
  const points = measured.map((each) => ({
    x: each.iter,
    y: each.metric,
    label: each.description,
    kept: each.verdict === "KEPT",
  }));
  return { title: t("Result of each trial"), x: t("Trial"), y: args.metric, points };
}

// Helpers

function save(name, content) {
  return writeFile(`${folder}/${name}`, content);
}

function kept() {
  return trials.filter((each) => each.verdict === "KEPT");
}

function best() {
  return kept().at(-1);
}

function beats(value, other) {
  return args.lowerIsBetter ? value < other : value > other;
}

function reachedTarget() {
  return args.targetValue !== undefined && beats(best().metric, args.targetValue);
}

// Every trial so far, as tab-separated values.
function table() {
  const cell = (value) => String(value ?? "").replace(/\s+/g, " ");
  const rows = trials.map((each) => COLUMNS.map((column) => cell(each[column])));
  return [COLUMNS, ...rows].map((row) => `${row.join("\t")}\n`).join("");
}
