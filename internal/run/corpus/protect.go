package corpus

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
)

// RefuseEmpty fails on an empty result. It is more likely a drive that is not
// mounted, or a wrong flag, than a wish to replace a corpus with nothing.
func RefuseEmpty(r *run.Run, c *Corpus) error {
	before := r.Store.Manifest().Inputs
	same := func(a store.Input, b run.Scanned) bool { return a == b.Input }
	if len(before) > 0 && !slices.EqualFunc(before, c.inputs, same) {
		r.Log.Warn("the input differs from the last run's: documents may move between splits, " +
			"and the vocabulary may change unless --tokenizer fixes it")
	}
	records := r.Metrics.Records
	holdsDocuments := slices.ContainsFunc(r.Store.Manifest().Files, func(f store.File) bool {
		return f.Rows > 0 && strings.HasPrefix(f.Path, "documents/")
	})
	switch {
	case records.Read == 0 && len(r.Metrics.Problems) == 0:
		return errors.New("the input has no records, so the output was left as it is; check --input")
	case records.Kept == 0 && holdsDocuments:
		return fmt.Errorf("none of %d records was kept (rejected: %s), so the output was left as it is", records.Read, records.Why())
	case records.Kept == 0:
		r.Log.Warn("no record was kept; rejects/ says why")
	}
	return nil
}
