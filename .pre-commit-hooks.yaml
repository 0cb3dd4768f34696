# A change to one file can break another, and a deletion names no file at all, so every commit lints the whole repository.
- id: hubspoke-lint
  name: hubspoke lint
  description: Reports what will break in Claude Code plugins.
  language: golang
  entry: hubspoke lint
  pass_filenames: false
  always_run: true
