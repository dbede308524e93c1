version: 1
type: wikipedia
description: Finds passages in Wikipedia.
language: en
timeout: 30
