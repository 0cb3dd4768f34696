name: syntax
description: A colon in plain text.
workers:
  writer:
    prompt: Check this: tone and facts.
phases:
  - {id: draft, run: writer}
