version: 1
type: code
description: Runs Python code against the task's tests in a sandbox, with a result for each test.
mode: tests
seconds: 30
test_seconds: 5
memory_mb: 512
processes: 32
