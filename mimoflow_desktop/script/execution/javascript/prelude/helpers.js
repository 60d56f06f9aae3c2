// Helpers: plain JavaScript on top of the primitives, which any script could have written itself.
//
// Resume knows a call by its arguments. So rewording a command or a schema here makes stored runs repeat
// that call, and pay again for what depends on it.
//
// After an `await` the stack no longer shows the script, so a helper first notes its `site` there.

// Builds JSON Schemas.
const Schema = Object.freeze({
  text: Object.freeze({ type: "string" }),
  boolean: Object.freeze({ type: "boolean" }),

  list(items, bounds) {
    return { type: "array", items, ...bounds };
  },

  object(required, optional) {
    return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
  },
});

// Builds Markdown from parts that are Markdown already. `quote.markdown` makes such a part from text.
const Markdown = Object.freeze({
  list(items) {
    return items.map((item) => `- ${item}`).join("\n");
  },

  // A heading and a list, to append to other text. It is empty if there are no items.
  section(title, items) {
    return items.length ? `\n\n## ${title}\n\n${Markdown.list(items)}` : "";
  },

  link(url) {
    return `<${url.replace(/[\s<>]/g, encodeURIComponent)}>`;
  },
});

// Runs git in a worktree, or in the workspace if none is given.
const Git = Object.freeze({
  // Gives the output, or throws. The command must be safe to run twice.
  async run(command, cwd, options) {
    const site = here("Git");
    const done = await primitives.sh(`git ${command}`, { cwd, repeatable: true, ...options });
    if (done.code) throw errorAt(site, new Error(`git ${command} failed: ${done.stderr}`));
    return done.stdout.trimEnd();
  },

  // For a command that changes nothing, so that resume need not repeat the calls after it.
  read(command, cwd) {
    return Git.run(command, cwd, { readOnly: true });
  },

  head(cwd) {
    return Git.read("rev-parse HEAD", cwd);
  },

  diff(revisions, cwd) {
    return Git.read(`diff --no-color --no-ext-diff ${revisions}`, cwd);
  },

  // The worktree is required, since in the workspace this would drop the user's uncommitted work.
  async reset(commit, worktree) {
    if (!worktree?.branch) throw new TypeError("Git.reset() takes a commit and a worktree");
    await Git.run(`reset --hard ${commit}`, worktree);
  },

  // The schema of a commit message, with the project's latest subjects to go by.
  async messageSchema(cwd) {
    const recent = await Git.read("log -8 --no-merges --no-show-signature --format=%s", cwd);
    const examples = recent.replace(/ \(#\d+\)$/gm, "");
    const description = `A commit message for this change, in the style of these:\n${examples}`;
    return { ...Schema.text, description };
  },
});

// Runs a check command in a worktree, and drops whatever files it left behind.
async function runCheck(command, worktree) {
  const site = here("runCheck");
  const tip = await Git.head(worktree);
  const { code, stdout, stderr } = await within(site, primitives.sh, command, { cwd: worktree, check: true });
  if ((await Git.head(worktree)) !== tip) await Git.reset(tip, worktree);
  return { passed: code === 0, code, output: stdout + stderr };
}

// Throws unless the check passes in a fresh worktree, so that no agent is paid to meet a broken one.
async function requireCheck(command, worktree) {
  const site = here("requireCheck");
  const { passed, code, output } = await runCheck(command, worktree);
  if (passed) return;
  const message =
    "The check fails before any change is made. Correct the check command, or get it to pass in your " +
    `project first.\n$ ${command}\n${output.slice(-1500)}\nExit code ${code}.`;
  throw errorAt(site, new Error(message));
}

// Throws unless this folder is the run's workspace.
async function requireWorkspace(folder) {
  const site = here("requireWorkspace");
  const same = await primitives.sh(`test . -ef ${quote.shell(folder)}`, { readOnly: true, repeatable: true });
  if (!same.code) return;
  const advice = "Open it as the project, or pass it as --workspace.";
  throw errorAt(site, new Error(`${folder} is not the project that this run is in. ${advice}`));
}

// Gives a function that says whether a quotation is on this page.
function quotedIn(page) {
  const SHORTEST_QUOTATION = 8;
  const PDF_PAGE_HEADING = /^\[Page \d+ of \d+.*\]$/gm; // a sentence may run on across one
  const pageLetters = lettersOf(page.replace(PDF_PAGE_HEADING, ""));
  return (quotation) => {
    const letters = lettersOf(quotation.replace(PDF_PAGE_HEADING, ""));
    return letters.length >= SHORTEST_QUOTATION && pageLetters.includes(letters);
  };
}

// Only letters and numbers count, since a page's markup is not part of what it says.
function lettersOf(text) {
  const folded = text.normalize("NFKC").toLowerCase();
  const withoutLinks = folded.replace(/\]\([^)\s]*\)/g, "");
  const kept = withoutLinks.match(/\d[.,](?=\d)|[\p{L}\p{N}]/gu) ?? [];
  return kept.join("");
}

// Today's date and a few random letters, to name a run's folder.
function dateStamp() {
  const date = new Date().toISOString().slice(0, 10);
  return `${date}-${Math.random().toString(36).slice(2, 8)}`;
}

// If the text argument with this name holds a JSON object, that object gives all the arguments.
function unpackArgs(name) {
  const { args } = globalThis;
  if (!args[name].trim().startsWith("{")) return;
  try {
    Object.assign(args, { [name]: "" }, parse(args[name]));
  } catch {
    // It is not JSON, so it is the text itself.
  }
}

// Gives a function `(english, values)` that words one of the built-ins' phrases in the request's language.
// The catalogue comes through a call, so a resumed run keeps the wording that it started with.
async function translator(request) {
  const catalogue = new Map(isChinese(request) ? Object.entries(await primitives.translations()) : []);
  return (english, values = {}) => {
    const phrase = catalogue.get(english) ?? english;
    return phrase.replace(/\{(\w+)\}/g, (placeholder, name) => values[name] ?? placeholder);
  };
}

const helpers = {
  Schema,
  Markdown,
  Git,
  runCheck,
  requireCheck,
  requireWorkspace,
  quotedIn,
  dateStamp,
  unpackArgs,
  translator,
};
