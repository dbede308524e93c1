version: 1
description: Writes programs that check an answer.
system: You write short, correct Python programs that use only the standard library.
temperature: 0.4
