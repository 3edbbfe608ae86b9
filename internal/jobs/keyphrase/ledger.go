package keyphrase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/spill"
	"paperpipe/internal/store"
	"paperpipe/internal/table"
)

// ledgerRow is what planning reads of `papers`.
type ledgerRow struct {
	ID       string `parquet:"id"`
	TextHash string `parquet:"text_hash"`
	Model    string `parquet:"model"`
	Updated  string `parquet:"updated,optional"`
	table.Lineage
}

// addStored adds the stored papers to the join.
func (j *job) addStored(ctx context.Context, byID *spill.Sorter) error {
	for _, file := range j.Store.Manifest().Files {
		if part, ok := strings.CutPrefix(file.Path, papersDir); ok {
			if err := j.addPart(ctx, byID, part); err != nil {
				return err
			}
		}
	}
	if j.onOtherModel > 0 && !j.o.Backfill {
		j.Log.Warn("some stored papers stand on another model or other settings; --backfill redoes those in the input", "papers", j.onOtherModel)
	}
	j.warnOfStrays()
	return nil
}

// addPart adds one part. A part that has lost a file is dropped and its papers are owed.
func (j *job) addPart(ctx context.Context, byID *spill.Sorter, part string) error {
	papersLoss, err := j.loss(papersDir + part)
	if err != nil {
		return err
	}
	phrasesLoss, err := j.loss(phrasesDir + part)
	if err != nil {
		return err
	}
	if loss := cmp.Or(papersLoss, phrasesLoss); loss != "" {
		j.Log.Warn("redoing the papers of a part", "because", loss)
		j.next.Remove = append(j.next.Remove, papersDir+part, phrasesDir+part)
	}
	switch {
	case papersLoss != "" && phrasesLoss != "":
		return nil
	case papersLoss != "":
		return table.Read(j.Store.Path(store.File{Path: phrasesDir + part}), func(rows []table.Keyphrase) error {
			for _, row := range rows {
				if !j.blocked.IDs[row.ID] {
					j.owed[row.ID] = papersLoss
				}
			}
			return nil
		})
	}

	var record []byte
	return table.Read(j.Store.Path(store.File{Path: papersDir + part}), func(rows []ledgerRow) error {
		for _, row := range rows {
			if j.blocked.IDs[row.ID] || j.blocked.IDs[row.SourceID] {
				if phrasesLoss == "" {
					j.obsolete.add(part, row.ID)
				}
				continue
			}
			holder, redo := part, j.o.Backfill && row.Model != j.Metrics.Model
			if phrasesLoss != "" {
				holder, redo, j.owed[row.ID] = "", true, phrasesLoss
			} else if row.Model != j.Metrics.Model {
				j.onOtherModel++
			}
			record = joinRecord(record, row.SourceID, isStored, 0, version{row.TextHash, row.Updated, row.Origin})
			record = spill.AppendFields(spill.AppendFields(record, row.ID, holder, strconv.FormatBool(redo)), row.Supersedes...)
			if err := byID.Add(record); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

// loss says what has happened to a published file, or "" if it is whole.
func (j *job) loss(path string) (string, error) {
	file, _ := j.Store.Published(path)
	err := j.Store.Check(file)
	if loss, ok := errors.AsType[*store.FileError](err); ok {
		return loss.Error(), nil
	}
	return "", err
}

// checkOwed stops the run, before it has changed anything, if it would drop papers that it cannot redo.
func (j *job) checkOwed() error {
	if len(j.owed) == 0 {
		return nil
	}
	id := slices.Min(slices.Collect(maps.Keys(j.owed)))
	return fmt.Errorf("%s, and %d papers that need redoing, such as %q, are not in the input; restore the file, or add their input, "+
		"or give them up by deleting that part's file in both %s and %s", j.owed[id], len(j.owed), id, papersDir, phrasesDir)
}

func (j *job) warnOfStrays() {
	paths, _ := fs.Glob(os.DirFS(j.Output), papersDir+"*/*.parquet")
	for _, path := range paths {
		if _, listed := j.Store.Published(path); !listed {
			j.Log.Warn(path + " is not in the manifest, so its papers may come twice in a query; move it away")
		}
	}
}
