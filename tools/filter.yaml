version: 1
type: filter
description: Finds and removes secrets, personal data and banned terms.
banned: []
