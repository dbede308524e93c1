version: 1
type: search
description: Finds passages in the folder given with --docs.
top: 3
words: 80
