name: fetch-value
description: Fetch a value over HTTP, try again if that times out, and send a notification
inputs:
  url:
    description: Any address that answers with a little text
    default: https://api.github.com/zen
steps:
  - id: fetch
    run: curl -fsSL {{ url }}
    timeout: 5s
    retries: 3
    safe_to_repeat: true
  - do: /notice {{ url }} says {{ steps.fetch.output }}
