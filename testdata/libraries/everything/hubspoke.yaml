name: everything
version: 1.10
description: Uses every verb, and text that Claude Code would act on.
author: {name: A. Author, email: author@example.com}
language: English
license: MIT
keywords: [review, no]
homepage: https://example.com/everything
lint: {fail_on: warning}
