"""What answers a request: a LangChain chat model, and what Moot knows about it."""
