package table

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/testenv"
)

func randomPaper(rng *rand.Rand, id int) Paper {
	some := func(s string) string { return strings.Repeat(s, rng.IntN(3)) }
	p := Paper{
		ID: fmt.Sprint("p", id), Title: fmt.Sprint("title ", rng.Int64()), Abstract: strings.Repeat("moss ", rng.IntN(400)),
		Keyphrases: strings.Fields(some("lichen wall ")), Status: "ok", Truncated: rng.IntN(2) == 0,
		Model: fmt.Sprint("model", rng.IntN(id+1)), ProcessedAt: time.Unix(rng.Int64N(1e9), 0).UTC(),
		Source: Source{Year: rng.Int32N(3), Venue: some("v"), LangScore: float64(rng.IntN(3)) / 2},
	}
	if rng.IntN(3) == 0 {
		p.RawOutput, p.Date, p.Scheme, p.Arrivals = new(some("raw")), new(rng.Int32N(9)), some("doi"), []int64{1, rng.Int64()}
	}
	return p
}

func spell(rows []Paper) (lines []string) {
	for _, p := range rows {
		raw, date := p.RawOutput, p.Date
		p.RawOutput, p.Date, p.ProcessedAt = nil, nil, p.ProcessedAt.UTC()
		line := fmt.Sprint(p)
		if raw != nil {
			line += fmt.Sprint(*raw, *date)
		}
		lines = append(lines, line)
	}
	return lines
}

func writePapers(t *testing.T, path string, rows []Paper) {
	var file bytes.Buffer
	w := NewWriter[Paper](&file)
	for group := range slices.Chunk(rows, 1500) {
		must(t, w.Write(group))
		must(t, w.parquet.Flush())
	}
	must(t, w.Close())
	must(t, os.WriteFile(path, file.Bytes(), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEditsEqualARewrite(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	path, rows := filepath.Join(dir, "edited.parquet"), make([]Paper, 4000)
	for i := range rows {
		rows[i] = randomPaper(rng, i)
	}
	writePapers(t, path, rows)
	for round, touched := range []func(i int) bool{
		func(i int) bool { return i%997 == 0 }, func(i int) bool { return i < 1700 }, func(int) bool { return rng.IntN(3) == 0 },
	} {
		var numbers []int64
		var with []*Paper
		var before, after, picked, read []Paper
		for i, row := range rows {
			if !touched(i) {
				after = append(after, row)
				continue
			}
			numbers, before, with = append(numbers, int64(i)), append(before, row), append(with, nil)
			if round != 1 && rng.IntN(2) == 0 {
				after = append(after, randomPaper(rng, 1e6*(round+1)+i))
				with[len(with)-1] = new(after[len(after)-1])
			}
		}
		var ids []string
		must(t, EachValue(path, "id", func(row int64, id string) error {
			if id == rows[row].ID {
				ids = append(ids, id)
			}
			return nil
		}))
		must(t, Pick(path, numbers, func(p *Paper) error { picked = append(picked, *p); return nil }))
		if len(ids) != len(rows) || !slices.Equal(spell(picked), spell(before)) {
			t.Fatalf("round %d: other rows were found or picked", round)
		}
		var file bytes.Buffer
		left, err := Edit(&file, path, numbers, func(i int) *Paper { return with[i] })
		must(t, err)
		must(t, os.WriteFile(path, file.Bytes(), 0o666))
		must(t, Read(path, func(rows []Paper) error { read = append(read, rows...); return nil }))
		if rows = after; int(left) != len(rows) || !slices.Equal(spell(read), spell(rows)) {
			t.Fatalf("round %d: %d rows are left of %d, or they differ", round, left, len(rows))
		}
	}
	if testing.Short() {
		return
	}
	writePapers(t, filepath.Join(dir, "written.parquet"), rows)
	testenv.Python(t, "testdata/same.py", path, filepath.Join(dir, "written.parquet"))
}
