export const meta = {
  name: "task",
  title: "Do a task",
  group: "Code",
  description: "One agent does a coding task in a worktree, and your check runs on it.",
  whenToUse: "An everyday fix or change that needs no plan. Several attempts can be compared in Review.",
  permissions: [{ permission: "bash", reason: "Run commands and your check in the run's worktrees" }],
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
        format: "check",
        title: "Check command",
        description: "Must pass after the change. Without it nothing is tested.",
      },
      attempts: {
        type: "integer",
        minimum: 1,
        maximum: 8,
        default: 1,
        title: "Attempts",
        description: "Each is a separate agent in its own worktree.",
      },
      models: {
        type: "array",
        items: { type: "string" },
        maxItems: 8,
        title: "Models",
        description: "The attempts take these in turn, and each gets at least one.",
      },
      files: {
        type: "array",
        items: { type: "string" },
        format: "attachment",
        title: "Attachments",
        description: "Paths of images or other files for the agent to read. The run keeps a copy.",
      },
    },
    required: ["task"],
    examples: [{ task: "Find a public function that has no test, and add one." }],
  },
};

const { text, object } = Schema;
const { task, models = [], files = [] } = args;
const verify = args.verify?.trim();
const count = Math.max(args.attempts, models.length);
const t = await translator(task);

const summary = { ...text, description: "Short Markdown for the user: what you did, and what is left open" };
const schema = object({ summary, commitMessage: await Git.messageSchema() });
const prompt = [
  `Do this task in your working folder:\n\n${task}`,
  /(?<![\w.@])@\S/.test(task) && "In the task, @ before a path names a file of the project.",
  files.length && `The user attached these files. Read them first:\n${Markdown.list(files)}`,
  "Change only what the task calls for, and test new behaviour as the project does. Never weaken a test. " +
    "Do not commit. Write prose in the language of the task.",
  verify &&
    `The project's check, ${quote.code(verify)}, is run for you afterwards. ` +
      "If it fails for a reason that has nothing to do with the task, leave that alone and say so.",
]
  .filter(Boolean)
  .join("\n\n");

const reports = await parallel(Array.from({ length: count }, (_, index) => () => attempt(index)));
return reports.join("\n\n");

async function attempt(index) {
  const firstLine = [...task.trim().split("\n")[0]];
  const title = firstLine.length > 60 ? `${firstLine.slice(0, 59).join("")}…` : firstLine.join("");
  const label = count > 1 ? t("Attempt {number}", { number: index + 1 }) : title;
  const model = models[index % models.length];
  let report;
  try {
    const reply = await agent(prompt, {
      label,
      model,
      schema,
      isolation: "worktree",
      check: verify,
      throws: true,
    });
    report = [reply.summary, verdict(reply)].filter(Boolean).join("\n\n");
  } catch (error) {
    const reason = quote.markdown(error.message.replace(/^\w+\(\): /, ""));
    report = `${t("**The task is not done.** Whatever was changed is in Review.")}\n\n${reason}`;
  }
  return count > 1 ? `## ${label}\n\n${report}` : report;
}

function verdict(reply) {
  if (!reply._worktree) return t("**No file was changed.**");
  if (!verify) return t("**Nothing was tested.**");
  return t("The change passes {check}.", { check: quote.code(verify) });
}
