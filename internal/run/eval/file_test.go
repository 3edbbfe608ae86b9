package eval

import (
	"log/slog"
	"strings"
	"testing"
)

func FuzzPredictions(f *testing.F) {
	f.Add("[digit] bit adders ; b\n\n;")
	f.Add(`{"id": 1, "keyphrases": ["a"]}` + "\n" + `{"id": null, "keywords": "a;b"}`)
	f.Add("\n[]\n[\"a\"]\n{")
	f.Add(`[{"id": "a", "phrases": []}, ["b"]]`)
	f.Fuzz(func(t *testing.T, content string) {
		lines := strings.Split(content, "\n")
		switch p, err := parseFile("f", lines, slog.New(slog.DiscardHandler)); p := p.(type) {
		case *inTurn:
			if p.lines && len(p.phrases) != len(lines) || !p.lines && len(p.phrases) == 0 {
				t.Errorf("%d lines gave %d documents", len(lines), len(p.phrases))
			}
		case nil:
			if !strings.HasPrefix(err.Error(), "f line ") && !strings.HasPrefix(err.Error(), "f item ") {
				t.Errorf("the error does not say where: %v", err)
			}
		}
	})
}
