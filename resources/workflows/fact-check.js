export const meta = {
  name: "fact-check",
  title: "Check a claim",
  group: "Research and data",
  description: "Evidence is gathered, then a jury tries to knock it down.",
  whenToUse: "One precise claim or question. For a broad survey, use deep-research.",
  project: false,
  phases: ["Plan", "Search", "Extract", "Group", "Crosscheck", "Report"],
  permissions: [{ permission: "web", reason: "Search the web and read pages" }],
  args: {
    type: "string",
    pattern: "\\S",
    format: "multiline",
    title: "Claim or question",
    description: "The answer is written in its language.",
    examples: ["The Great Wall of China can be seen from the Moon with the naked eye."],
  },
};

const MOST = { hits: 6, sources: 15, perSource: 5, facts: 25, characters: 40_000 };
const LONGEST_QUERY = 400;
const VOTES_NEEDED = 2;
// Each scale has its best first.
const LEVELS = ["high", "medium", "low"];
const WEIGHTS = ["key", "support", "aside"];
const TIERS = ["primary", "secondary", "blog", "forum", "weak"];
// There is one juror for each.
const DOUBTS = [
  "Does the quotation, read in its page, really say this?",
  "Do independent sources contradict it?",
  "Is it out of date, or is its source unfit for such a claim?",
];
const { text, list, object } = Schema;
const NUMBERS = list({ type: "integer" });

if (!args) throw new Error("Give the claim or question to check.");
const question = args.trim();
const asked = `The question, whose language you write in:\n${question}`;
const t = await translator(question);
const gaps = [];
let agentRuns = 0;
const { dry } = await runInfo();

phase("Plan");
const lines = await planSearches();
if (!lines) return { question, error: t("Planning failed, so nothing was checked.") };

phase("Search");
const searches = await pipeline(lines, search);
// Every search has ended by now, so places go to the best hits, not to the quickest.
const { chosen, repeatUrls, overBudget } = choosePages(searches.flat().filter(Boolean));

phase("Extract");
const extracts = await pipeline(chosen, extract);
const pages = extracts.filter(Boolean);
if (!pages.length) problem("No page could be read.");

phase("Group");
const found = pages.flatMap((page) => page.facts);
const facts = await mergeEquivalents(strongest(found));

phase("Crosscheck");
await parallel(facts.map((fact, i) => () => putToVote(fact, i + 1)));
const upheld = facts.filter((fact) => fact.outcome === "upheld");
const rejected = facts.filter((fact) => fact.outcome === "rejected");
const undecided = facts.filter((fact) => !fact.outcome);
for (const { statement } of undecided) {
  addGap(t("Neither upheld nor rejected, for want of votes: {statement}", { statement }));
}

phase("Report");
const report = upheld.length ? await writeReport() : null;
const findings = backedFindings(report?.findings ?? []);
return {
  question,
  answer: fullAnswer(),
  findings,
  limits: report?.limits,
  followups: report?.followups,
  gaps,
  upheld: upheld.map(inBrief),
  rejected: rejected.map(inBrief),
  undecided: undecided.map(inBrief),
  sources: pages.map(({ url, tier, line, facts }) => ({ url, tier, line, factCount: facts.length })),
  stats: {
    lines: lines.length,
    sourcesRead: pages.length,
    factsFound: found.length,
    factsChecked: facts.length,
    upheld: upheld.length,
    dropped: rejected.length,
    afterReport: findings.length,
    repeatUrls,
    overBudget,
    agentRuns,
  },
};

// Plan and Search

async function planSearches() {
  const firstLook = await websearch(question.slice(0, LONGEST_QUERY));
  return hire(
    "Plan five web searches that together would settle this question. Aim at least one at primary " +
      "sources and one at evidence against. Give each a topic and a short query.\n\n" +
      `${asked}\n\nA first search gave:\n${firstLook}`,
    { label: "Plan", schema: list(object({ topic: text, query: text }), { minItems: 3, maxItems: 6 }) },
  );
}

async function search({ topic, query }) {
  const results = await websearch(query.slice(0, LONGEST_QUERY)).catch((error) =>
    addGap(`${topic}: ${error.message}`),
  );
  if (!results) return [];
  const picks = await hire(
    `Choose up to ${MOST.hits} of these search results, best first, and rate how well each fits the ` +
      `question. Copy each URL exactly. Leave out what is irrelevant.\n\n${asked}\n\n${results}`,
    {
      label: topic,
      model: "lite",
      schema: list(object({ url: text, fit: { enum: LEVELS } }), { maxItems: MOST.hits }),
    },
  );
  if (!picks) addGap(t("The search failed: {topic}", { topic }));

  const hits = [];
  for (const { url, fit } of picks ?? []) {
    if (dry || results.split("\n").includes(url)) hits.push({ url, fit, rank: hits.length, line: topic });
    else addGap(t("Not among the search results: {url}", { url }));
  }
  return hits;
}

function choosePages(hits) {
  const ranked = hits.toSorted((a, b) => compare(LEVELS, a.fit, b.fit) || a.rank - b.rank);
  const distinct = new Map();
  for (const hit of ranked) {
    const key = pageKey(hit.url);
    if (!distinct.has(key)) distinct.set(key, hit);
  }
  const best = [...distinct.values()].slice(0, MOST.sources);
  const unread = distinct.size - best.length;
  if (unread) {
    addGap(t("Pages left unread, being over the limit of {most}: {unread}", { most: MOST.sources, unread }));
  }
  return { chosen: best, repeatUrls: hits.length - distinct.size, overBudget: unread };
}

// The query names the page on many sites, so only tracking is left out of it.
function pageKey(url) {
  return url
    .replace(/#.*/, "")
    .replace(/[?&]utm_[^&]*/g, "")
    .replace(/^https?:\/\/(?:www\.)?([^/?]*)/i, (_, host) => host.toLowerCase())
    .replace(/\/(?=\?|$)/, "");
}

// Extract

async function extract({ url, line }) {
  const content = await webfetch(url).catch((error) =>
    addGap(t("This source could not be read: {url} ({why})", { url, why: error.message })),
  );
  if (!content) return null;
  if (content.length > MOST.characters) addGap(t("Only the start was read: {url}", { url }));
  const reply = await readPage(url, content.slice(0, MOST.characters));
  if (!reply) {
    addGap(t("The reader failed: {url}", { url }));
    return null;
  }

  const { tier } = reply;
  const isQuoted = quotedIn(content);
  const confirmed = [];
  for (const fact of reply.facts) {
    if (dry || isQuoted(fact.quotation)) {
      confirmed.push({ ...fact, tier, source: url, sources: [url] });
    } else {
      addGap(t("Dropped, as its quotation is not on {url}: {quotation}", { url, quotation: fact.quotation }));
    }
  }
  return { url, line, tier, facts: confirmed };
}

function readPage(url, content) {
  const fact = object({ statement: text, quotation: text, weight: { enum: WEIGHTS } });
  return hire(
    `From the page below, give up to ${MOST.perSource} facts that bear on the question, for or against. ` +
      "Each is one statement that stands alone, with a sentence that supports it, copied exactly from the " +
      "page in its own language. A program drops the fact if that sentence is not there. Weigh each fact, " +
      `and rate the source.\n\n${asked}\n\n${url}` +
      quote.code(`${content}\n`),
    {
      label: url,
      schema: object({ tier: { enum: TIERS }, facts: list(fact, { maxItems: MOST.perSource }) }),
    },
  );
}

// Group

function strongest(all) {
  if (all.length > MOST.facts) {
    addGap(t("Only the top {most} of {all} facts were checked.", { most: MOST.facts, all: all.length }));
  }
  const ranked = all.toSorted(
    (a, b) => compare(WEIGHTS, a.weight, b.weight) || compare(TIERS, a.tier, b.tier),
  );
  return ranked.slice(0, MOST.facts);
}

// The first of each group stays, and gains the sources of the others.
async function mergeEquivalents(top) {
  if (top.length < 2) return top;
  const groups = await hire(
    "Which of these statements say the same thing? Give each such group as a list of numbers. " +
      `Statements that differ in a figure, date or scope are not the same.\n\n${numbered(top)}`,
    { label: "Group", schema: list(NUMBERS) },
  );
  if (!groups) log("Grouping failed, so each fact is checked on its own.");

  const merged = new Set();
  for (const group of groups ?? []) {
    const [first, ...others] = byNumber(top, group).filter((fact) => !merged.has(fact));
    for (const other of others) {
      merged.add(other);
      first.sources = sourcesOf([first, other]);
    }
  }
  return top.filter((fact) => !merged.has(fact));
}

// Crosscheck

// Gives the fact a `tally`, and an `outcome` if enough jurors agree. One that fails casts no vote.
async function putToVote(fact, number) {
  const votes = await parallel(
    DOUBTS.map((doubt, i) => () => askJuror(fact, doubt, `Fact ${number}, juror ${i + 1}`)),
  );
  const ayes = votes.filter((each) => each?.vote === "support").length;
  const noes = votes.filter((each) => each?.vote === "reject").length;
  fact.tally = `${ayes}-${noes}`;
  if (ayes >= VOTES_NEEDED) fact.outcome = "upheld";
  if (noes >= VOTES_NEEDED) fact.outcome = "rejected";
}

function askJuror(fact, doubt, label) {
  return hire(
    "You are a sceptical juror. Try to knock this statement down, with a search or two and the pages " +
      'you need. Vote "support" if it stands, "reject" if you found it false or unsupported, and ' +
      `"abstain" if you could not check.\n\n${asked}\n\n` +
      `Statement: ${fact.statement}\nQuotation: ${fact.quotation}\nFrom: ${fact.source}\n\n` +
      `Begin with this doubt: ${doubt}`,
    {
      label,
      model: "lite",
      tools: ["websearch", "webfetch"],
      schema: object({ reason: text, vote: { enum: ["support", "reject", "abstain"] } }),
    },
  );
}

// Report

function writeReport() {
  const finding = object({ point: text, certainty: { enum: LEVELS }, basis: text, facts: NUMBERS });
  return hire(
    "Answer the question from these upheld facts alone, in a short Markdown paragraph with no URLs. " +
      "If they do not settle it, say so. Then give the findings behind the answer, each with the numbers " +
      "of its facts, the limits of the evidence, and any follow-up questions.\n\n" +
      `${asked}\n\n${numbered(upheld)}\n\nGaps in the checking:\n${gaps.join("\n") || "(none)"}`,
    {
      label: "Report",
      schema: object({ answer: text, findings: list(finding), limits: text, followups: list(text) }),
    },
  );
}

// Sources and tallies come from the facts, never from the writer.
function backedFindings(written) {
  const backed = [];
  for (const { facts: numbers, ...finding } of written) {
    const behind = byNumber(upheld, numbers);
    if (behind.length) {
      const tally = behind.map((fact) => fact.tally).join(", ");
      backed.push({ ...finding, sources: sourcesOf(behind), tally });
    } else {
      addGap(t("Dropped, as no upheld fact is behind it: {point}", { point: finding.point }));
    }
  }
  return backed;
}

function fullAnswer() {
  const noAnswer = upheld.length
    ? t("**The answer's writer failed.** These are the facts that were upheld.")
    : t("**No fact was upheld, so the question is not settled either way.**");
  return (
    (report?.answer ?? noAnswer) +
    Markdown.section(t("Gaps"), gaps.map(quote.markdown)) +
    Markdown.section(t("Upheld"), upheld.map(cited)) +
    Markdown.section(t("Rejected"), rejected.map(cited))
  );
}

function cited(fact) {
  const line = `${quote.markdown(fact.statement)} (${fact.tally}) ${fact.sources.map(Markdown.link).join(" ")}`;
  return `${line}\n  - “${quote.markdown(fact.quotation)}”`;
}

function inBrief({ statement, tally, source }) {
  return { statement, tally, source };
}

// Helpers

function hire(prompt, options) {
  agentRuns++;
  return agent(prompt, { tools: [], ...options });
}

function addGap(what) {
  if (gaps.includes(what)) return;
  log(what);
  gaps.push(what);
}

// Agents see facts in a numbered list, and name them by number.
function numbered(some) {
  const rows = some.map((fact, i) => {
    const vote = fact.tally ? `, vote ${fact.tally}` : "";
    return `${i + 1}. ${fact.statement} (${fact.tier}${vote})`;
  });
  return rows.join("\n");
}

function byNumber(some, numbers) {
  return some.filter((_, i) => numbers.includes(i + 1));
}

function sourcesOf(some) {
  return [...new Set(some.flatMap((fact) => fact.sources))];
}

function compare(scale, a, b) {
  return scale.indexOf(a) - scale.indexOf(b);
}
