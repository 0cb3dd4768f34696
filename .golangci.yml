version: "2"

run:
  build-tags: [e2e]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Imports go one way:
    #   text < claude < patterns, constraints < phases < worker < run < view < build < probe < lint, driver < cases < cli
    # A lower folder lists all that it may import of the project, and an upper one what it may not. Tests may import anything.
    depguard:
      rules:
        start-up:
          files: ["!$test"]
          deny: [{pkg: github.com/yuin/goldmark/extension$, desc: it slows every start of the binary}]
        text:
          files: ["${config-path}/internal/text/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text]
          deny: &lower-only [{pkg: hubspoke/, desc: imports go only downwards}]
        claude:
          files: ["${config-path}/internal/claude/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text, hubspoke/internal/claude]
          deny: *lower-only
        patterns:
          files: ["${config-path}/patterns/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text, hubspoke/internal/claude, hubspoke/patterns]
          deny: *lower-only
        constraints:
          files: ["${config-path}/constraints/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text, hubspoke/internal/claude, hubspoke/constraints]
          deny: *lower-only
        phases:
          files: ["${config-path}/phases/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text, hubspoke/patterns, hubspoke/phases]
          deny: *lower-only
        worker:
          files: ["${config-path}/internal/worker/**", "!$test"]
          list-mode: lax
          allow: [hubspoke/internal/text, hubspoke/internal/claude, hubspoke/patterns, hubspoke/phases, hubspoke/internal/worker]
          deny: *lower-only
        run:
          files: ["${config-path}/internal/run/**", "!$test"]
          list-mode: lax
          allow:
            - hubspoke/internal/text
            - hubspoke/internal/claude
            - hubspoke/patterns
            - hubspoke/phases
            - hubspoke/internal/worker
            - hubspoke/internal/run
          deny: *lower-only
        view:
          files: ["${config-path}/internal/view/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/build, desc: imports go only downwards}
            - {pkg: hubspoke/internal/probe, desc: imports go only downwards}
            - {pkg: hubspoke/internal/lint, desc: imports go only downwards}
            - {pkg: hubspoke/internal/driver, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cases, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        build:
          files: ["${config-path}/internal/build/**", "${config-path}/plugin-template/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/probe, desc: imports go only downwards}
            - {pkg: hubspoke/internal/lint, desc: imports go only downwards}
            - {pkg: hubspoke/internal/driver, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cases, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        probe:
          files: ["${config-path}/internal/probe/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/lint, desc: imports go only downwards}
            - {pkg: hubspoke/internal/driver, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cases, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        lint:
          files: ["${config-path}/internal/lint/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/driver, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cases, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        driver:
          files: ["${config-path}/internal/driver/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/lint, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cases, desc: imports go only downwards}
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        cases:
          files: ["${config-path}/internal/cases/**", "!$test"]
          deny:
            - {pkg: hubspoke/internal/cli, desc: imports go only downwards}
        temporal:
          files: [$all, "!${config-path}/cmd/hubspoke-temporal/**", "!${config-path}/internal/driver/temporal/**", "!$test"]
          deny:
            - {pkg: go.temporal.io, desc: only hubspoke-temporal links Temporal}
            - {pkg: hubspoke/internal/driver/temporal, desc: only hubspoke-temporal links Temporal}
        testutil:
          files: [$all, "!${config-path}/internal/testutil/**", "!$test"]
          deny: [{pkg: hubspoke/internal/testutil, desc: it is for tests}]
        yaml:
          files: [$all, "!${config-path}/internal/text/yamltree/**", "!$test"]
          deny:
            - {pkg: gopkg.in/yaml, desc: use internal/text/yamltree}
            - {pkg: go.yaml.in/yaml, desc: use internal/text/yamltree}
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    govet:
      enable: [nilness, unusedwrite]
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error] # Independent checks on errors should all be reported.
    thelper:
      test:
        begin: false # A test body passed as a function is no helper.
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go$, linters: [lll]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [hubspoke]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
