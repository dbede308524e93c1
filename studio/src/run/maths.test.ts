import { expect, test } from "vitest";
import { normaliseMaths } from "./maths";

test.each([
  ["so \\(x^2\\) holds", "so $$x^2$$ holds"],
  ["so $x^2$ holds", "so $$x^2$$ holds"],
  ["so\n\\[\na = b\n\\]\nholds", "so\n$$\na = b\n$$\nholds"],
  ["- item\n  $$a$$", "- item\n  $$\n  a\n  $$"],
  ["\\boxed{\\frac{1}{2}}.", "$$\\boxed{\\frac{1}{2}}$$."],
  ["$\\boxed{3}$", "$$\\boxed{3}$$"],
  ["\\(a\\)\\(b\\)", "$$a$$ $$b$$"],
  ["$5 and $7", "\\$5 and \\$7"],
  ["$5-$7, so $x$", "\\$5-\\$7, so $$x$$"],
  ["$$ never closed", "\\$\\$ never closed"],
])("%j becomes %j", (text, written) => {
  expect(normaliseMaths(text)).toBe(written);
});

test.each(["`$a$ \\(b\\)`", "```sh\necho $a$ \\[b\\]\n```", "```\n$cut$ off", "\\$5", "\\boxed{open"])(
  "%j is left alone",
  (text) => {
    expect(normaliseMaths(text)).toBe(text);
  },
);
