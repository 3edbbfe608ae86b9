// Package export writes a keyphrase output in other formats. It takes no lock and changes nothing.
package export

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
)

// Options are the flags of `pipeline export` with the same names. The zero value gives a JSON line for each paper.
type Options struct {
	Format string       // jsonl, csv, kpeval or deepkpg
	Table  string       // for jsonl and csv: papers, keyphrases or concepts
	Log    *slog.Logger // nothing is logged if nil
}

// ErrUsage matches, with errors.Is, an error in the options or in the choice of folder.
var ErrUsage = errors.New("wrong options")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

const (
	papers     = "papers"
	keyphrases = "keyphrases"
	concepts   = "concepts"
)

// Write exports the keyphrase output in dir. It takes one writer, or for
// deepkpg three: those of the sources, the targets and the predictions.
func Write(ctx context.Context, dir string, o Options, to ...io.Writer) error {
	o.Format, o.Table = cmp.Or(o.Format, "jsonl"), cmp.Or(o.Table, papers)
	if err := o.check(len(to)); err != nil {
		return err
	}
	f, err := open(dir, o.Table == concepts)
	if err != nil {
		return err
	}
	buffers := make([]*bufio.Writer, len(to))
	for i, w := range to {
		buffers[i] = bufio.NewWriter(w)
	}
	switch o.Format {
	case "jsonl":
		err = f.jsonLines(ctx, buffers[0], o.Table)
	case "csv":
		err = f.csv(ctx, buffers[0], o.Table)
	case "kpeval":
		err = f.kpEval(ctx, buffers[0])
	default:
		err = f.deepKPG(ctx, buffers[0], buffers[1], buffers[2])
	}
	for _, b := range buffers {
		if err == nil {
			err = b.Flush()
		}
	}
	if err == nil && f.withoutGold > 0 && o.Log != nil {
		o.Log.Warn("some papers have no stored gold phrases, so their target is empty", "papers", f.withoutGold)
	}
	return err
}

func (o Options) check(writers int) error {
	wanted := map[string]int{"jsonl": 1, "csv": 1, "kpeval": 1, "deepkpg": 3}[o.Format]
	switch {
	case wanted == 0:
		return usagef("--format must be jsonl, csv, kpeval or deepkpg, not %q", o.Format)
	case !slices.Contains([]string{papers, keyphrases, concepts}, o.Table):
		return usagef("--table must be papers, keyphrases or concepts, not %q", o.Table)
	case o.Table != papers && o.Format != "jsonl" && o.Format != "csv":
		return usagef("--table is for jsonl and csv")
	case writers != wanted:
		return usagef("%s takes %d writers, not %d", o.Format, wanted, writers)
	}
	return nil
}
