package train

import (
	"os"
	"runtime/debug"

	"paperpipe/internal/storage/store"
	"paperpipe/train/internal/feed"
)

// Another build may make other examples of the same papers. A training that is under way keeps the ones
// that it began with, so this file names the build that made them.
const examplesBuildFile = "examples-build"

// earlierExamples returns the examples that another build made for the checkpoint. If there
// are none, it returns nil, and notes that this build is about to make them.
func (n *neural) earlierExamples() (*feed.Shards, error) {
	build := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		build = info.Main.Version
	}
	maker, _ := os.ReadFile(n.work(examplesBuildFile))
	if _, err := os.Stat(n.work("checkpoints", "last.pt")); err == nil && !n.o.Restart && string(maker) != build {
		if shards, err := feed.OpenShards(n.work("examples")); err == nil {
			return shards, nil
		}
	}
	if err := os.MkdirAll(n.work(), 0o777); err != nil {
		return nil, err
	}
	return nil, os.WriteFile(n.work(examplesBuildFile), []byte(build), 0o666)
}

// sameOrigin reports whether two sets of examples were made from the same files with the same settings.
func sameOrigin(a, b *feed.Shards) bool {
	origin := func(s *feed.Shards) string {
		parts := []any{}
		for _, in := range s.Manifest.Inputs {
			parts = append(parts, in.SHA256)
		}
		for _, key := range []string{"valid", "decontaminate"} {
			files, _ := s.Manifest.Settings[key].([]any)
			for _, file := range files {
				described, _ := file.(map[string]any)
				parts = append(parts, key, described["sha256"])
			}
		}
		for _, key := range []string{"prompt", "normalise", "max-source-tokens", "max-target-tokens", "limit", "field"} {
			parts = append(parts, s.Manifest.Settings[key])
		}
		return store.Fingerprint(parts)
	}
	if a.Tokenizer != nil && b.Tokenizer != nil && !sameTokenizer(a.Tokenizer, b.Tokenizer) {
		return false
	}
	return origin(a) == origin(b)
}
