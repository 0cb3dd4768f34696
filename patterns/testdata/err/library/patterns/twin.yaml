name: ping
description: Takes the name of another file.
phases: [{id: one, run: doc-reviewer}]
