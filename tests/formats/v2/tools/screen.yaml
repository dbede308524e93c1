version: 1
type: filter
description: Keeps the code name out.
banned: [Project Heron]
