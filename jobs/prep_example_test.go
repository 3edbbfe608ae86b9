package jobs_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"paperpipe/jobs"
	"paperpipe/paper"
	"paperpipe/stages"
)

func ExamplePrep() {
	dir, err := os.MkdirTemp("", "prep")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "papers.jsonl"), filepath.Join(dir, "corpus")
	papers := `{"id": "1", "title": "Moss on walls", "abstract": "We count the mosses that grow on the north side of old walls."}
{"id": "2", "title": "RETRACTED: Tea cures colds", "abstract": "We show that a cup of tea ends a cold within the hour."}`
	if err := os.WriteFile(in, []byte(papers), 0o666); err != nil {
		panic(err)
	}

	dropRetracted := stages.Check(func(p *paper.Paper) (reason, detail string) {
		if strings.HasPrefix(p.Title, "RETRACTED") {
			return "retracted", "the title says so"
		}
		return "", ""
	})
	summary, err := jobs.Prep(context.Background(), jobs.PrepOptions{
		Input: in, Output: out, Options: jobs.Options{Log: io.Discard},
		Steps: []stages.Step{{Name: "drop-retracted", Version: "1", Run: dropRetracted}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(summary.Records.Kept, summary.Records.Rejected)
	// Output: 1 map[retracted:1]
}
