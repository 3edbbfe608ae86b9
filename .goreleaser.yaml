# `./task snapshot` builds these into dist/ without publishing.
version: 2
project_name: pipeline

before:
  hooks:
    - scripts/release-files

builds:
  # Neural models need cgo, so each platform is built on itself. Only this one is tested.
  - main: ./cmd/pipeline
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    ldflags: [-s -w]
    targets: [linux_amd64_v1]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - {src: bin/release/man/*, dst: man}
      - {src: bin/release/completions/*, dst: completions}

nfpms:
  - description: From raw dumps of scientific papers and news to token shards and keyphrases
    maintainer: The pipeline project
    license: Apache-2.0
    formats: [deb, rpm]
    contents:
      - {src: bin/release/man/*, dst: /usr/share/man/man1/}
      - {src: bin/release/completions/pipeline.bash, dst: /usr/share/bash-completion/completions/pipeline}
      - {src: bin/release/completions/pipeline.fish, dst: /usr/share/fish/vendor_completions.d/pipeline.fish}
      - {src: bin/release/completions/pipeline.zsh, dst: /usr/share/zsh/vendor-completions/_pipeline, packager: deb}
      - {src: bin/release/completions/pipeline.zsh, dst: /usr/share/zsh/site-functions/_pipeline, packager: rpm}

changelog:
  disable: true # see CHANGELOG.md
