version: 1
type: web
description: Searches the web through the SearxNG server at SEARX_HOST.
timeout: 30
