version: 1
type: code
description: Runs a Python program in a sandbox. The last line that it prints is its result.
mode: program
seconds: 10
memory_mb: 512
processes: 32
output_kb: 64
