"""One of Moot's own apps on a loopback port, for the length of a test."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Uvicorn's own logging set-up closes every handler, and absl's (from rouge-score) then closes pytest's capture.
        config = uvicorn.Config(app, log_config=None, log_level="warning", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
