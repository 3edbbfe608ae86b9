// Command seed fills a keyphrase output with the benchmark's one-word papers, through
// the job's own store and table writers but without a model: seed DIR PAPERS.
package main

import (
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"time"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

const partPapers = 100_000

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: seed DIR PAPERS")
	}
	papers, err := strconv.Atoi(os.Args[2])
	if err == nil {
		err = seed(os.Args[1], papers)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func seed(dir string, papers int) error {
	s, err := store.Open(dir, store.Options{Job: "keyphrase", Log: slog.Default()})
	if err != nil {
		return err
	}
	var change store.Change
	for first := 0; first < papers && err == nil; first += partPapers {
		name := fmt.Sprintf("run_date=2020-01-01/seed-%05d.parquet", first/partPapers)
		task := s.Task(name, nil)
		rows, phrases := rowsOf(first, min(first+partPapers, papers))
		err = errors.Join(write(task, "keyphrases/"+name, phrases), write(task, "papers/"+name, rows), task.Seal())
		change.Add = append(change.Add, task.Files()...)
	}
	if err == nil {
		err = s.Publish(change)
	}
	return errors.Join(err, s.Close())
}

// rowsOf gives the papers that bench/rows/nightly.py writes as input.
func rowsOf(first, end int) ([]table.Paper, []table.Keyphrase) {
	rows, phrases, now := make([]table.Paper, 0, end-first), make([]table.Keyphrase, 0, end-first), time.Now().UTC()
	for i := first; i < end; i++ {
		word := "lattice" + strconv.Itoa(i%1000)
		p := paper.Paper{ID: "p" + strconv.Itoa(i), Abstract: word, Lang: "en", SourceFile: "old.jsonl", SourceLine: int64(i + 1)}
		row := table.Paper{
			ID: p.ID, Abstract: word, Keyphrases: []string{word}, Status: "ok", TextHash: fmt.Sprintf("%x", identity.TextHash(&p)),
			Model: "seed@0", RunID: "seed", ProcessedAt: now, Source: table.SourceOf(&p), Lineage: table.Lineage{SourceID: p.ID},
		}
		phrase := paper.Keyphrase{Phrase: word, Stem: word, Score: 1, Present: true, Field: "abstract", End: len(word)}
		rows, phrases = append(rows, row), append(phrases, table.Keyphrases(&row, []paper.Keyphrase{phrase})...)
	}
	return rows, phrases
}

func write[Row any](task *store.Task, path string, rows []Row) error {
	file, err := task.Create(path)
	if err != nil {
		return err
	}
	w := table.NewWriter[Row](file)
	for batch := range slices.Chunk(rows, 1024) {
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	file.Rows = w.Rows()
	return w.Close()
}
