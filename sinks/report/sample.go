package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// A budget bounds what is read of a table, however large the table is.
type budget struct {
	files int   // on a bucket, each costs a few requests
	rows  int64 // in all
	run   int64 // side by side; each run costs a page of every column
}

// A table of small files is read whole if it has no more than this many.
const maxSmallFiles = 64

// under returns the Parquet files with rows whose path starts with a prefix.
func (p *page) under(prefix string) []store.File {
	return slices.DeleteFunc(slices.Clone(p.Files), func(f store.File) bool {
		return f.Rows == 0 || !strings.HasPrefix(f.Path, prefix) || !strings.HasSuffix(f.Path, ".parquet")
	})
}

func totalRows(files []store.File) (total int64) {
	for _, f := range files {
		total += f.Rows
	}
	return total
}

// A quota is how many rows to take from a file.
type quota struct {
	store.File
	take int64
}

// spread shares the budget out so that every row has about the same chance. It
// depends on the manifest alone, so a folder always gives the same sample.
func (b budget) spread(files []store.File) (quotas []quota) {
	total := totalRows(files)
	if len(files) <= b.files || total <= b.rows && len(files) <= maxSmallFiles {
		for _, f := range files {
			if take := min(f.Rows, f.Rows*b.rows/total); take > 0 {
				quotas = append(quotas, quota{f, take})
			}
		}
		return quotas
	}
	// Evenly spaced rows choose the files, so a file's chance follows its size.
	var passed, chosen int64
	for _, f := range files {
		var take int64
		for passed += f.Rows; total*(2*chosen+1)/int64(2*b.files) < passed; chosen++ {
			take += b.rows / int64(b.files)
		}
		if take > 0 {
			quotas = append(quotas, quota{f, min(take, f.Rows)})
		}
	}
	return quotas
}

// A span is rows side by side.
type span struct{ start, length int64 }

// spans cuts a file into equal stretches, and takes a run from the middle of each.
func (q quota) spans(run int64) (spans []span) {
	if q.take == q.Rows {
		return []span{{0, q.Rows}}
	}
	n := (q.take + run - 1) / run
	for i := range n {
		from, to := q.Rows*i/n, q.Rows*(i+1)/n
		length := min(q.take*(i+1)/n-q.take*i/n, to-from)
		spans = append(spans, span{from + (to-from-length)/2, length})
	}
	return spans
}

// A sample is some rows of a table, or all of them.
type sample[Row any] struct {
	rows  []Row
	total int64
}

func takeSample[Row any](p *page, files []store.File, b budget) (sample[Row], error) {
	s := sample[Row]{total: totalRows(files)}
	for _, q := range b.spread(files) {
		rows, err := readSpans[Row](p, q.File, q.spans(b.run))
		if err != nil {
			return s, err
		}
		s.rows = append(s.rows, rows...)
	}
	return s, nil
}

func (s sample[Row]) whole() bool { return int64(len(s.rows)) == s.total }

// weight is how many rows of the table each one stands for.
func (s sample[Row]) weight() float64 { return float64(s.total) / float64(max(1, len(s.rows))) }

// describe says what a figure rests on, given a plural for the rows.
func (s sample[Row]) describe(rows string) string {
	if s.whole() {
		return fmt.Sprintf("Counted over all %s %s.", humanize.Comma(s.total), rows)
	}
	return fmt.Sprintf("From a sample of %s of the %s %s.", humanize.Comma(int64(len(s.rows))), humanize.Comma(s.total), rows)
}

// open is the only way to a table.
func (p *page) open(f store.File, use func(*parquet.File) error) (err error) {
	defer func() {
		if err != nil {
			// The page may be passed on, so it names no local path.
			if local, ok := errors.AsType[*fs.PathError](err); ok {
				err = local.Err
			}
			err = fmt.Errorf("%s: %w", f.Path, err)
		}
	}()
	path, err := p.Locate(f)
	if err != nil {
		return err
	}
	file, err := vfs.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// With its page index, a seek reads only the page that it lands in.
	table, err := parquet.OpenFile(file, file.Size(), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	return use(table)
}

// readSpans reads only the columns that Row has.
func readSpans[Row any](p *page, f store.File, spans []span) (all []Row, err error) {
	err = p.open(f, func(table *parquet.File) error {
		reader := parquet.NewGenericReader[Row](table)
		defer reader.Close()
		for _, s := range spans {
			if err := reader.SeekToRow(s.start); err != nil {
				return err
			}
			rows := make([]Row, s.length)
			// In batches, because the reader keeps a copy of each.
			for batch := range slices.Chunk(rows, 256) {
				if n, err := reader.Read(batch); err != nil && !errors.Is(err, io.EOF) {
					return err
				} else if n < len(batch) {
					return errors.New("it has fewer rows than the manifest says")
				}
			}
			all = append(all, rows...)
		}
		return nil
	})
	return all, err
}

// scanColumn visits the values of one plain column in order, until visit returns
// false. It is many times cheaper than reading rows.
func (p *page) scanColumn(f store.File, column string, visit func(row int64, value []byte) bool) error {
	return p.open(f, func(table *parquet.File) error {
		found := table.Root().Column(column)
		if found == nil {
			return fmt.Errorf("it has no column %s", column)
		}
		pages := found.Pages()
		defer pages.Close()
		values, row := make([]parquet.Value, 1024), int64(0)
		for {
			page, err := pages.ReadPage()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			for reader := page.Values(); err == nil; {
				var n int
				n, err = reader.ReadValues(values)
				for _, v := range values[:n] {
					if !visit(row, v.ByteArray()) {
						return nil
					}
					row++
				}
			}
			if parquet.Release(page); !errors.Is(err, io.EOF) {
				return err
			}
		}
	})
}
