version: 1
endpoint: main
endpoints:
  main: {base_url: "http://127.0.0.1:PORT/v1", model: scripted, concurrency: 4, timeout: 60, retries: 0}
prices:
  scripted: {prompt: 1, completion: 2}
