// quote and localize.

const MARKDOWN_SIGNS = /[\\`*[\]<>|~&]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]|(?<=^\d{1,9})[.)]/gi;

const quote = Object.freeze({
  shell(...words) {
    const quoted = words.flat().map((word) => `'${String(word).replaceAll("'", `'\\''`)}'`);
    return quoted.join(" ");
  },

  markdown(text) {
    return String(text).trim().replace(/\s+/g, " ").replace(MARKDOWN_SIGNS, "\\$&");
  },

  // The fence is longer than any run of backticks inside it.
  code(value) {
    const text = String(value);
    const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
    const ticks = "`".repeat(longest + 1);
    if (/[\r\n]/.test(text)) return `\n\n\`\`${ticks}\n${text.trimEnd()}\n\`\`${ticks}\n\n`;
    const gap = longest || !text ? " " : "";
    return ticks + gap + text + gap + ticks;
  },
});

function localize(request) {
  const inChinese = isChinese(request);
  return (english, chinese) => (inChinese ? chinese : english);
}

// A Chinese request is often half identifiers. Kana marks Japanese.
function isChinese(request) {
  const count = (pattern) => String(request).match(pattern)?.length ?? 0;
  return 2 * count(/\p{Script=Han}/gu) > count(/[a-z][\w./-]*/gi) && !count(/[\u3041-\u30fa]/g);
}
