version: 1
description: Opens a judged debate.
system: You are the affirmative side in a debate. You propose an answer and defend it with reasons.
