package jobs_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"paperpipe/jobs"
	"paperpipe/paper"
	"paperpipe/stages"
)

func ExampleKeyphrase() {
	dir, err := os.MkdirTemp("", "keyphrase")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "papers.jsonl"), filepath.Join(dir, "phrases")
	papers := `{"id": "1", "year": 2024, "title": "Moss on walls", "abstract": "We count the mosses that grow on the north side of old walls."}
{"id": "2", "year": 1961, "title": "Ice jams", "abstract": "We show that ice jams raise the level of a river in spring."}`
	if err := os.WriteFile(in, []byte(papers), 0o666); err != nil {
		panic(err)
	}

	recent := stages.Check(func(p *paper.Paper) (reason, detail string) {
		if p.Year < 2000 {
			return "old", "published before 2000"
		}
		return "", ""
	})
	for range 2 { // the second run finds its work done
		summary, err := jobs.Keyphrase(context.Background(), jobs.KeyphraseOptions{
			Input: in, Output: out, Options: jobs.Options{Log: io.Discard},
			Steps: []stages.Step{{Name: "recent", Version: "1", Run: recent}},
		})
		if err != nil {
			panic(err)
		}
		fmt.Println(summary.Records.Kept, summary.Records.Skipped, summary.Records.Rejected)
	}
	// Output:
	// 1 0 map[old:1]
	// 0 1 map[old:1]
}
