version: "3"

tasks:
  default:
    silent: true
    cmd: "{{.TASK_EXE}} --list"

  build:
    desc: Build bin/pipeline
    cmd: go build -o bin/pipeline ./cmd/pipeline

  demo:
    desc: Run prep, keyphrase and eval on the embedded sample
    cmd: go run ./cmd/pipeline run demo

  setup:
    desc: Install what the tests need (the reference Python, ONNX Runtime and the trainer's environment)
    run: once
    cmds:
      - scripts/python-env
      - go run ./cmd/pipeline setup --trainer

  test:
    desc: Run the tests
    deps: [setup]
    cmd: go test -timeout 40m ./... {{.CLI_ARGS}}

  race:
    desc: Run the quick tests under the race detector
    deps: [setup]
    env:
      GORACE: atexit_sleep_ms=0 # or each of the many child processes waits a second
    cmd: go test -timeout 40m -race -short ./...

  browser:
    desc: Test the reports in headless Chromium, which it installs
    cmd: scripts/browser-tests

  servers:
    desc: Test buckets and workers against SeaweedFS and Temporal, which it installs
    cmd: scripts/server-tests

  lint:
    desc: Lint all code, tests too
    cmds:
      - scripts/tool golangci-lint run
      - cd bench/peers/sugarme && ../../../scripts/tool golangci-lint run
      - '"$(scripts/python-env)" -m ruff check'
      - '"$(scripts/python-env)" -m ruff format --check'

  types:
    desc: Check the types of the source
    cmds:
      - go vet -tags browser,servers ./...
      - go -C bench/peers/sugarme vet
      - '"$(scripts/python-env)" -m mypy'

  install-check:
    desc: Install the committed tree as a new user would, and run the demo elsewhere
    cmd: scripts/install-check

  snapshot:
    desc: Build a release's archive and packages into dist/, with GoReleaser from the PATH
    cmd: goreleaser release --snapshot --clean

  parity:
    desc: Compare output with transformers on published models, and fine-tune two of them (slow)
    deps: [setup]
    cmd: go test -timeout 2h -count 1 -v ./internal/model ./cmd/pipeline -run Published -parity

  kills:
    desc: Kill 200 runs at random moments and resume them (slow)
    cmd: go test -timeout 2h -count 1 -v ./cmd/pipeline -run KilledRuns -kills 200

  fuzz:
    desc: Run each fuzz target for ten minutes, or the time given after --
    cmd: scripts/fuzz {{.CLI_ARGS}}

  bench:
    desc: Measure speed and memory beside the peers
    deps: [build]
    cmd: '"$(scripts/python-env)" bench/run.py {{.CLI_ARGS}}'
