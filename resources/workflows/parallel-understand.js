export const meta = {
  name: "parallel-understand",
  title: "Map a codebase",
  group: "Code",
  description: "One reader for each subsystem, and a guide at the end.",
  whenToUse: "You are new to a codebase, or need its architecture on one page.",
  runTitle: ["Map {target}: {focus}", "Map {target}"],
  phases: ["Survey", "Read", "Synthesize"],
  args: {
    type: "object",
    properties: {
      target: {
        type: "string",
        format: "folder",
        default: ".",
        title: "Folder",
        description: "The project, or a folder inside it.",
      },
      focus: {
        type: "string",
        format: "multiline",
        title: "Question",
        description: "What you most want to know. The map is written in its language.",
      },
      subsystems: {
        type: "array",
        items: { type: "string" },
        title: "Subsystems",
        description: "Found for you if left empty. At most 12 are read.",
      },
    },
    required: ["target"],
    examples: [{ focus: "What should I read first, and where would a new feature go?" }],
  },
};

const MOST_SUBSYSTEMS = 12;
const READER = { readOnly: true, tools: ["read", "glob", "grep"] };
const { text, list, object } = Schema;
const SUMMARY = object(
  { purpose: text, key_files: list(text) },
  { entry_points: list(text), depends_on: list(text), notes: text },
);
const PATH_IN_BACKTICKS = /(?<=`)[^`\s*:]+\/[^`\s*:]+\.\w+(?=`)/g;

const target = args.target.trim() || ".";
const focus = args.focus?.trim() ?? "";
const slant = focus && `\n\nSlant it toward this question, and write in its language:\n${focus}`;
const t = await translator(focus);
const gaps = new Set();

if (!(await exists(target))) throw new Error(`There is no folder ${target} in this project.`);

phase("Survey");
const names = await chooseSubsystems();

phase("Read");
const replies = await pipeline(names, readSubsystem);
const summaries = await checkSummaries(replies);
if (!summaries.length) {
  throw new Error("No subsystem could be read, so there is no map. Resume the run to try again.");
}

phase("Synthesize");
const map = (await writeMap()) || plainSummaries();
if (!gaps.size) return map;
return `**${t("This map has gaps")}**\n\n${[...gaps].join("\n")}\n\n${map}`;

// Survey

async function chooseSubsystems() {
  const given = distinct(args.subsystems ?? []);
  const all = given.length ? given : distinct(await survey());
  for (const name of all.slice(MOST_SUBSYSTEMS)) {
    addGap(name, t("not read, being over the limit of {most}", { most: MOST_SUBSYSTEMS }));
  }
  return all.slice(0, MOST_SUBSYSTEMS);
}

async function survey() {
  const found = await agent(
    `Divide the code in the folder "${target}" into at most ${MOST_SUBSYSTEMS} subsystems, ` +
      "most important first. Go by the layout and the manifests; others will read the code. " +
      "Give each as a short name followed by its folder, and leave out vendored and generated code." +
      slant,
    { ...READER, label: "Survey", schema: list(text, { minItems: 1 }) },
  );
  if (!found) throw new Error("The survey failed, so nothing was read. Resume the run to try again.");
  return found;
}

function distinct(written) {
  const trimmed = written.map((name) => name.trim()).filter(Boolean);
  const byLowerCase = new Map(trimmed.map((name) => [name.toLowerCase(), name]));
  return [...byLowerCase.values()];
}

// Read

function readSubsystem(name) {
  return agent(
    `Read one subsystem of the code in the folder "${target}", for a newcomer's architecture ` +
      "map. Give its purpose, its key files as bare paths from your working folder, its entry points, " +
      "the subsystems it depends on, and notes on what would surprise a newcomer. " +
      `The subsystems are: ${names.join("; ")}.${slant}\n\nYours is: ${name}`,
    { ...READER, label: name, schema: SUMMARY },
  );
}

// A failed reader, or a key file that does not exist, becomes a gap.
async function checkSummaries(replies) {
  const checked = [];
  for (const [i, name] of names.entries()) {
    if (!replies[i]) {
      addGap(name, t("its reader failed"));
      continue;
    }
    const files = [];
    for (const path of replies[i].key_files) {
      if (await isThere(path)) files.push(path);
      else addGap(path, t("cited by a reader, but there is no such file"));
    }
    checked.push({ ...replies[i], name, key_files: files });
  }
  return checked;
}

// Synthesize

async function writeMap() {
  const written = await agent(
    `Write an architecture map of the folder "${target}" in Markdown, from the summaries below alone: ` +
      "an overview, a table of subsystems, the dependencies and data flow, and a reading order. " +
      `Put each path in backticks, whole, and cite only key_files.${slant}\n\n` +
      JSON.stringify(summaries, null, 1),
    { label: "Map", tools: [] },
  );
  if (!written) {
    addGap(t("The map"), t("its writer failed, so these are the readers' summaries"));
    return null;
  }
  for (const path of new Set(written.match(PATH_IN_BACKTICKS))) {
    if (!(await isThere(path))) addGap(path, t("cited in the map, but there is no such file"));
  }
  return written;
}

function plainSummaries() {
  const line = ([key, value]) => quote.markdown(`${key}: ${[value].flat().join(", ")}`);
  const section = ({ name, ...rest }) =>
    Markdown.section(quote.markdown(name), Object.entries(rest).map(line));
  return summaries.map(section).join("").trimStart();
}

// Helpers

function addGap(what, why) {
  log(`${what}: ${why}`);
  gaps.add(`- ${quote.markdown(what)}: ${why}`);
}

// A path may end in line numbers. One that leads outside the project throws.
function isThere(path) {
  return exists(path.replace(/:[\d:-]+$/, "")).catch(() => false);
}
