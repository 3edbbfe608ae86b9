package stages_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"paperpipe/paper"
	"paperpipe/sources"
	"paperpipe/stages"
)

// A stage of your own is an ordinary function, and goes between the built-in ones.
func Example_ownStage() {
	dropRetracted := func(_ context.Context, b paper.Batch) (paper.Batch, error) {
		b.Filter(func(p *paper.Paper) (reason, detail string) {
			if strings.HasPrefix(p.Title, "RETRACTED") {
				return "retracted", "the title says so"
			}
			return "", ""
		})
		return b, nil
	}

	const workers = 4
	err := sources.Read("testdata/papers.jsonl").
		Then(workers, stages.Repair()).
		Then(workers, dropRetracted).
		Then(workers, stages.Language("en")).
		Then(workers, stages.Clean(stages.CleanOptions{ASCII: true})).
		Each(context.Background(), func(b paper.Batch) error { // or sinks.Parquet
			for _, p := range b.Papers {
				fmt.Println("kept", p.ID, p.Title)
			}
			for _, r := range b.Rejects {
				fmt.Println("rejected", r.ID, r.Reason)
			}
			return nil
		})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// kept 1 Naive Bayes for Bird Song
	// rejected 4 no_abstract
	// rejected 2 retracted
	// rejected 3 language
}
