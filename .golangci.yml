version: "2"
run:
  build-tags: [browser, servers]
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nilerr
    - unconvert
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
