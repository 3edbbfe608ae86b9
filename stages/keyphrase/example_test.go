package keyphrase_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"paperpipe/pipeline"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/stages/keyphrase"
)

func Example() {
	dir, err := os.MkdirTemp("", "papers")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	papers := `{"id": "1", "title": "Lithium plating", "abstract": "Lithium plating limits fast charging. We track lithium plating in cold cells."}
{"id": "2", "title": "A title alone", "abstract": ""}`
	if err := os.WriteFile(filepath.Join(dir, "new.jsonl"), []byte(papers), 0o666); err != nil {
		panic(err)
	}

	ctx := context.Background()
	model, err := keyphrase.Open(ctx, keyphrase.Options{Model: "builtin"})
	if err != nil {
		panic(err)
	}
	defer model.Close()
	found := pipeline.Map(sources.Read(dir).Then(8, stages.Repair()), model.Workers(8), model.Predict)
	err = found.Each(ctx, func(b keyphrase.Batch) error {
		for _, r := range b.Results {
			fmt.Println(r.Paper.ID, r.Keyphrases[0].Phrase)
		}
		for _, r := range b.Rejects {
			fmt.Println(r.ID, r.Reason)
		}
		return nil
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// 1 lithium plating
	// 2 no_abstract
}
