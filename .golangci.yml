version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - modernize
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Deferred on files that were only read, and on temporary ones.
        - (*os.File).Close
        - os.Remove

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
