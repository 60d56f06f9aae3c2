export const meta = {
  name: "deep-research",
  title: "Research a question",
  group: "Research and data",
  description: "A report in which every quotation is found on its page.",
  whenToUse: "A broad question that takes many sources. For one precise claim, use fact-check.",
  project: false,
  phases: ["Brief", "Plan", "Research", "Reflect", "Fill gaps", "Write", "Review"],
  permissions: [{ permission: "web", reason: "Search the web and read pages" }],
  args: {
    type: "object",
    properties: {
      question: {
        type: "string",
        pattern: "\\S",
        format: "multiline",
        title: "Question",
        description: "The report is written in its language.",
      },
      depth: {
        enum: ["quick", "standard", "deep"],
        default: "standard",
        title: "Depth",
        description:
          "Time and cost grow with the depth. Quick has up to 3 agents read the web and aims for 8 sources, standard 8 agents for 15 sources, and deep 12 for 25.",
      },
      context: {
        type: "string",
        format: "multiline",
        title: "Background",
        description: "Who it is for, and what you already know.",
      },
      today: { type: "string", format: "date", title: "As of", description: "Today if left empty." },
      dir: {
        type: "string",
        default: ".mimoflow/reports",
        title: "Save under",
        description: "Each run gets its own folder here.",
      },
    },
    required: ["question"],
    examples: [
      {
        question: "When is SQLite a better choice than PostgreSQL for a web service?",
        depth: "quick",
      },
    ],
  },
};

const DEPTHS = {
  quick: { angles: 3, searches: 4, followUps: 0, sources: 8 },
  standard: { angles: 5, searches: 6, followUps: 3, sources: 15 },
  deep: { angles: 8, searches: 8, followUps: 4, sources: 25 },
};
const LONGEST_QUERY = 400;
const LONGEST_TITLE = 200;
const { text, list, object } = Schema;
const ANGLE = object({ angle: text, queries: list(text, { minItems: 1 }) });
const FINDING = object({
  claim: text,
  quotation: text,
  url: text,
  sourceType: { enum: ["primary", "secondary", "opinion"] },
  date: text,
  confidence: { enum: ["high", "medium", "low"] },
});

unpackArgs("question");
const limit = DEPTHS[args.depth];
if (!limit || !args.question.trim()) {
  throw new Error("Give a question, and a depth of quick, standard or deep.");
}

const folder = `${args.dir.trim() || "."}/research-${dateStamp()}`;
const today = args.today ?? new Date().toISOString().slice(0, 10);
const asked = `The question, as of ${today}, whose language you write in:\n${args.question}`;
const t = await translator(args.question);
const findings = []; // a Markdown section for each angle that found something
const sources = []; // the URL that [1] cites comes first
const titles = new Map(); // by URL, as the search gave them
const quotations = new Map(); // by URL, those that were found on the page
const pages = new Map();
const gaps = [];
const { dry } = await runInfo();

phase("Brief");
const brief = await writeBrief();
const briefing = `${asked}\n\nThe brief:\n${brief}`;

phase("Plan");
const planned = await plan();

phase("Research");
const angles = await research(planned, limit.angles);
if (!findings.length) {
  throw new Error(`No finding could be confirmed, so there is no report.\n${gaps.join("\n")}`);
}

let reflection = null;
if (limit.followUps) {
  phase("Reflect");
  reflection = await reflect();
}

let deltaAngles = 0;
if (reflection) {
  phase("Fill gaps");
  deltaAngles = await research(reflection.deltaAngles, limit.followUps);
}
if (sources.length < limit.sources) {
  const counts = { found: sources.length, aim: limit.sources };
  addGap(t("Sources confirmed: {found}, where this depth aims for {aim}.", counts));
}

phase("Write");
const firstDraft = await agent(writingTask(), { label: "Write", tools: [] });
if (!firstDraft) {
  throw new Error(`The writer failed. The findings are in ${folder}. Resume the run to try again.`);
}

phase("Review");
const verdict = await reviewAndFix(firstDraft);
const answer = await publish(verdict);
return {
  answer,
  gaps,
  angles,
  deltaAngles,
  findingsFiles: findings.length,
  reviewCritical: verdict.reviewed ? verdict.faults.length : null,
  report: `${folder}/REPORT.md`,
};

// Brief and Plan

async function writeBrief() {
  const firstLook = await websearch(args.question.trim().slice(0, LONGEST_QUERY));
  await save(".gitignore", "*\n");
  const written = await agent(
    "Write a research brief of at most 250 words: what exactly is asked, what is in and out of scope, " +
      `the assumptions you make, and what a good answer must cover. Do not answer it.\n\n${asked}\n\n` +
      `Background from the user:\n${args.context?.trim() || "(none)"}\n\n` +
      `A first search gave:\n${firstLook}`,
    { label: "Brief", tools: [] },
  );
  if (!written) throw new Error("The brief failed. Resume the run to try again.");
  await save("brief.md", written);
  return written;
}

async function plan() {
  const split = await agent(
    `Split this brief into at most ${limit.angles} angles that can be researched independently, most ` +
      `important first. Give each up to ${limit.searches} short, distinct search queries, in whichever ` +
      `languages its best sources use.\n\n${briefing}`,
    { label: "Plan", tools: [], schema: list(ANGLE, { minItems: 1 }) },
  );
  if (!split) throw new Error("The plan failed. Resume the run to try again.");
  await save("plan.json", JSON.stringify({ briefContext: brief, angles: split }, null, 1));
  return split;
}

// Research and Reflect

// Gives how many angles it took on.
async function research(proposed, most) {
  for (const { angle } of proposed.slice(most)) {
    addGap(t("Not researched, being over the limit: {angle}", { angle }));
  }
  const taken = proposed.slice(0, most);
  const results = await pipeline(taken, investigate);
  for (const [i, { angle }] of taken.entries()) {
    if (results[i]) await keepConfirmed(angle, results[i]);
    else addGap(t("The research failed: {angle}", { angle }));
  }
  return taken.length;
}

// The script does the searching, so an angle cannot go over its limit.
async function investigate({ angle, queries }) {
  if (queries.length > limit.searches) {
    log(`${angle}: only ${limit.searches} of its ${queries.length} searches are made.`);
  }
  const searches = await Promise.all(queries.slice(0, limit.searches).map(search));
  const results = searches.filter(Boolean);
  if (!results.length) {
    problem(`No search worked for: ${angle}`);
    return null;
  }
  const share = Math.ceil(limit.sources / limit.angles);
  const found = await agent(
    "Research one angle of a question. " +
      `Fetch the most promising of the results below, at least ${share} if they are relevant, and prefer ` +
      "primary sources, PDFs included. List any URL that you could not read as unreadable. " +
      "Give up to 10 findings, with evidence against as well as for. Each has one claim, " +
      "the page's URL, its date if it shows one, and a sentence that supports the claim, copied exactly " +
      "from the fetched page in its own language. A program looks for that sentence on the page and " +
      `drops the finding if it is not there.\n\n${briefing}\n\n` +
      `Your angle: ${angle}\n\nSearch results:\n${results.join("\n\n")}`,
    {
      label: angle,
      tools: ["webfetch"],
      schema: object({ findings: list(FINDING), unreadable: list(text) }),
    },
  );
  if (!found) return null;
  // The script tries those too, so that a loss is named with its real cause.
  const listed = results.join("\n").split("\n");
  await Promise.all(found.unreadable.filter((url) => listed.includes(url)).map(readPage));
  return Promise.all(found.findings.map(async (each) => ({ ...each, confirmed: await isOnPage(each) })));
}

async function search(query) {
  try {
    const hits = await websearch(query.slice(0, LONGEST_QUERY));
    for (const [title, url] of hits.split("\n\n").map((hit) => hit.split("\n"))) titles.set(url, title);
    return hits;
  } catch (error) {
    addGap(`${query}: ${error.message}`);
    return null;
  }
}

async function isOnPage({ url, quotation }) {
  const isQuoted = await readPage(url);
  return dry || isQuoted(quotation);
}

// Gives a test of whether a quotation is on the page. Each page is fetched once.
function readPage(url) {
  const lost = (error) => {
    addGap(t("This source could not be read: {url} ({why})", { url, why: error.message }));
    return () => false;
  };
  if (!pages.has(url)) pages.set(url, webfetch(url).then(quotedIn, lost));
  return pages.get(url);
}

async function keepConfirmed(angle, found) {
  const confirmed = found.filter((finding) => finding.confirmed);
  const dropped = found.filter((finding) => !finding.confirmed).map((finding) => finding.url);
  if (!found.length) addGap(t("Nothing was found: {angle}", { angle }));
  if (dropped.length) {
    const values = { angle, count: dropped.length, urls: [...new Set(dropped)].join(" ") };
    addGap(t("{angle}: dropped {count} whose quotation was not found on its page: {urls}", values));
  }
  if (!confirmed.length) return;

  for (const { url, quotation } of confirmed) {
    if (!sources.includes(url)) sources.push(url);
    quotations.set(url, new Set(quotations.get(url)).add(quotation));
  }
  const section = `## ${quote.markdown(angle)}\n\n${confirmed.map(findingLine).join("\n")}\n`;
  findings.push(section);
  await save(`findings/F${findings.length}.md`, section);
}

function findingLine({ claim, quotation, url, sourceType, date, confidence }) {
  const about = `${url}; ${sourceType}; ${date || "undated"}; ${confidence} confidence`;
  return `- [${sources.indexOf(url) + 1}] ` + quote.markdown(`${claim} "${quotation}" (${about})`);
}

async function reflect() {
  const reply = await agent(
    `Compare the findings with the brief. Give at most ${limit.followUps} follow-up angles, each with ` +
      `up to ${limit.searches} search queries, for what is missing, contradictory or rests on one source; ` +
      `none if nothing is. They draw on ${sources.length} sources, and the aim is ${limit.sources}. ` +
      `Put what searching cannot settle in openQuestions.\n\n${briefing}\n\n${evidence()}`,
    { label: "Reflect", tools: [], schema: object({ deltaAngles: list(ANGLE), openQuestions: list(text) }) },
  );
  if (reply) await save("reflect.json", JSON.stringify(reply, null, 1));
  else addGap(t("The search for gaps failed, so none was followed up."));
  return reply;
}

// Write and Review

function writingTask() {
  const open = reflection?.openQuestions.join("\n") || "(none listed)";
  return (
    "Write a Markdown report that answers the question from the findings alone. Lead with the answer, " +
    "then the evidence, where sources disagree, and what remains open. After each claim put the source " +
    "number that its finding starts with, as in [2]. Write no URLs and no list of sources; that is added " +
    `for you.\n\n${briefing}\n\n${evidence()}\n\nOpen questions:\n${open}`
  );
}

async function reviewAndFix(draft) {
  const first = await review(draft, "Review");
  if (!first.faults.length) return first;
  const fixed = await agent(
    `${writingTask()}\n\nHere is a draft. Mend these faults, and give the whole report again:\n` +
      `${first.faults.join("\n")}\n\n${draft}`,
    { label: "Fix", tools: [] },
  );
  return fixed ? review(fixed, "Review the fix") : first;
}

async function review(draft, label) {
  const critical = await agent(
    "Check this report against the findings it was written from. Trace the five citations that its " +
      "conclusion leans on most. List only critical faults: a claim that its cited finding does not " +
      "support, a major claim with no citation, contrary evidence left out, or a failure to answer. " +
      `An empty list means there are none.\n\n${asked}\n\n<report>\n${draft}\n</report>\n\n${evidence()}`,
    { label, tools: [], schema: list(text) },
  );
  const faults = [...citationFaults(draft), ...(critical ?? [])];
  return { draft, faults, reviewed: critical !== null };
}

// What a program can tell without reading. Code in the draft cites nothing.
function citationFaults(draft) {
  const prose = draft.replace(/```[^]*?```|`[^`\n]*`/g, "");
  const brackets = prose.match(/\[\d{1,3}(?:\s*[,，–-]\s*\d{1,3})*\]/g) ?? [];
  const numbers = new Set(brackets.flatMap((bracket) => bracket.match(/\d+/g)));
  const urls = prose.match(/https?:\/\/[^\s<>)\]，。]+/g) ?? [];

  const faults = [];
  if (!numbers.size) faults.push("The report cites nothing.");
  for (const number of numbers) {
    if (!sources[number - 1]) faults.push(`[${number}] is not a source.`);
  }
  for (const url of urls) {
    const unpunctuated = url.replace(/[.,;]$/, "");
    if (!sources.some((source) => source.startsWith(unpunctuated))) faults.push(`${url} is not a source.`);
  }
  return faults;
}

async function publish({ draft, faults, reviewed }) {
  if (!dry) faults.forEach((fault) => problem(fault));
  const doubts = [...faults];
  if (!reviewed) doubts.push(t("The reviewer failed, so this text is unreviewed."));

  const limits = [...doubts, ...gaps];
  const [, heading, body] = draft.trim().match(/^(# .*)?\s*([^]*)$/);
  const parts = [
    heading,
    t("Question, as of {today}: {question}", { today, question: quote.markdown(args.question) }),
  ];
  if (limits.length)
    parts.push(`**${t("Limits of this report")}**`, Markdown.list(limits.map(quote.markdown)), "---");
  parts.push(
    body,
    `## ${t("Sources")}`,
    t("Each quotation was found on its page."),
    sources.map(sourceEntry).join(""),
  );
  const report = parts.filter(Boolean).join("\n\n");

  await save("REVIEW.md", Markdown.list(doubts.map(quote.markdown)) || t("No critical fault was found."));
  await save("REPORT.md", report);
  return report;
}

// A citation leads to the first address in its entry, so the title may hold none.
function sourceEntry(url, i) {
  const title = (titles.get(url) ?? "").replaceAll("://", " ").slice(0, LONGEST_TITLE);
  const entry = `${quote.markdown(title)} ${Markdown.link(url)}`.trim();
  const unlinked = [...quotations.get(url)].map((each) => each.replace(/\[?([^[\]]*)\]\([^)\s]*\)/g, "$1"));
  return `${i + 1}. ${entry}\n${unlinked.map((each) => `    - “${quote.markdown(each)}”\n`).join("")}`;
}

// Helpers

function evidence() {
  return `<findings>\n${findings.join("\n")}</findings>\n\nKnown gaps:\n${gaps.join("\n") || "(none)"}`;
}

function addGap(what) {
  log(what);
  gaps.push(what);
}

function save(name, content) {
  return writeFile(`${folder}/${name}`, content);
}
