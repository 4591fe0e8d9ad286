version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
    - usetesting

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
