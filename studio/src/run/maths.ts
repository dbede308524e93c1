const PIECES = new RegExp(
  [
    /(?<code>^[ \t]*(?<fence>`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\k<fence>|(?![\s\S]))|(?<ticks>`+)[^\n]*?\k<ticks>)/,
    /\$\$(?<dollars>(?:\\[\s\S]|[^$\\])+?)\$\$/,
    /\\\[(?<brackets>[\s\S]+?)\\\]/,
    /\\\((?<parens>[\s\S]+?)\\\)/,
    // Pandoc's rule, which tells maths from prices: no space inside either dollar, and no digit after the last.
    /\$(?!\s)(?<dollar>(?:\\.|[^$\\\n`])+?)(?<!\s)\$(?!\d)/,
    /(?<boxed>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\})/,
    /\\[\\$]|\$/,
  ]
    .map((piece) => piece.source)
    .join("|"),
  "gm",
);

/** Rewrites each way in which models mark maths to `$$`, and escapes every other dollar. Code is left alone. */
export function normaliseMaths(text: string): string {
  let written = "";
  let from = 0;
  for (const match of text.matchAll(PIECES)) {
    const { dollars, brackets, parens, dollar, boxed } = match.groups ?? {};
    const display = dollars ?? brackets;
    const formula = (display ?? parens ?? dollar ?? boxed)?.trim().replace(/\s*\n\s*/g, " ");
    written += text.slice(from, match.index);
    from = match.index + match[0].length;
    const before = written.slice(written.lastIndexOf("\n") + 1);
    if (!formula) written += match[0] === "$" ? "\\$" : match[0];
    else if (display && !before.trim() && /^[ \t]*(\n|$)/.test(text.slice(from)))
      written += `$$\n${before}${formula}\n${before}$$`;
    else written += `${written.endsWith("$") ? " " : ""}$$${formula}${formula.endsWith("$") ? " " : ""}$$`;
  }
  return written + text.slice(from);
}
