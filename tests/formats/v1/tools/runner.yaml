version: 1
type: code
description: Runs tests.
mode: tests
seconds: 30
