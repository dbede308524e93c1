"""The graphs that `langgraph dev` serves. The model comes from OPENAI_BASE_URL or moot.yaml."""

import moot

# The server brings its own checkpointer, and refuses a graph that has one.
vote = moot.load("vote", checkpointer=False).graph
debate = moot.load("debate", agents=3, rounds=1, checkpointer=False).graph
