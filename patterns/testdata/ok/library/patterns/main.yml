name: main
description: A library's own workers, skills, scripts and patterns come before the built-in ones.
phases:
  - {id: review, parallel: [doc-reviewer, plain, counter]}
  - {id: more, pattern: by-name}
