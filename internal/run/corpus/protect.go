package corpus

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// RefuseLostDocuments refuses a run that would drop documents of the existing corpus because
// their records are no longer read. A record that is read and rejected is no such loss.
func RefuseLostDocuments(ctx context.Context, r *run.Run, s Scanned, rules Rules) error {
	if rules.replace {
		return nil
	}
	byDigest, byName := map[string]int64{}, map[string]int64{} // the records read
	for _, in := range s.Inputs {
		byDigest[in.SHA256], byName[in.Name] = max(byDigest[in.SHA256], in.Records), in.Records
	}
	before := r.Store.Manifest()
	var intact, causes []string
	for _, old := range before.Inputs {
		now, given := byName[old.Name]
		switch records, same := byDigest[old.SHA256]; {
		case same && (r.Limit == 0 || records >= old.Records):
			intact = append(intact, old.Name)
		case r.Limit > 0 && r.Metrics.Records.Read >= r.Limit:
			causes = append(causes, fmt.Sprint("--limit stops at ", r.Limit, " records"))
		case !given:
			causes = append(causes, "--input no longer has "+old.Name)
		default:
			causes = append(causes, fmt.Sprintf("%s has changed, from %d records to %d", old.Name, old.Records, now))
		}
	}
	if causes = slices.Compact(causes); len(causes) == 0 {
		return nil
	}
	var lost loss
	err := r.Phase("compare", 0, func(*progress.Meter) (err error) {
		lost, err = findLoss(ctx, r, run.Segments(s.Inputs), intact, rules.Blocked)
		return err
	})
	if err != nil || lost.count == 0 {
		return err
	}
	return run.Usagef("this run would drop %s of the %s documents in %s, such as %s (%s). The output was left as it is; "+
		"give all the input, or --replace to drop them", humanize.Comma(lost.count), humanize.Comma(documents(before)),
		vfs.Display(r.Output), lost.example, some(causes))
}

// some spells the first few of a list.
func some(list []string) string {
	const shown = 3
	if len(list) > shown {
		list = append(list[:shown:shown], fmt.Sprint("and ", len(list)-shown, " more"))
	}
	return strings.Join(list, "; ")
}

func isDocuments(f store.File) bool {
	return strings.HasPrefix(f.Path, "documents/") && strings.HasSuffix(f.Path, ".parquet")
}

func documents(m store.Manifest) (rows int64) {
	for _, f := range m.Files {
		if isDocuments(f) {
			rows += f.Rows
		}
	}
	return rows
}

// protectDecontamination refuses rules that lack a test set which the existing corpus is free of.
func (rules Rules) protectDecontamination(r *run.Run) error {
	var before []store.Input
	encoded, err := json.Marshal(r.Store.Manifest().Settings["decontaminate"])
	if err := errors.Join(err, json.Unmarshal(encoded, &before)); err != nil {
		return fmt.Errorf("%s: %w", store.ManifestFile, err)
	}
	var missing []string
	for _, old := range before {
		found := false
		for i, now := range rules.testSets {
			found = found || now.SHA256 == old.SHA256 || now.Name == old.Name && startsWith(rules.unseen[i].Files[0].Path, old)
		}
		if !found {
			missing = append(missing, old.Name)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return run.Usagef("%s was decontaminated against %s, which this run lacks or has with other content, so test papers could enter it. "+
		"The output was left as it is; give the same --decontaminate, or --replace to go without", vfs.Display(r.Output), some(missing))
}

// startsWith reports whether a file is an earlier one with more appended.
func startsWith(path string, earlier store.Input) bool {
	f, err := vfs.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.CopyN(sum, f, earlier.Bytes)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == earlier.SHA256
}

// refuseEmpty fails on an empty result. It is more likely a drive that is not
// mounted, or a wrong flag, than a wish to replace a corpus with nothing.
func refuseEmpty(r *run.Run) error {
	switch records := r.Metrics.Records; {
	case records.Read == 0 && len(r.Metrics.Problems) == 0:
		return errors.New("the input has no records, so the output was left as it is; check --input")
	case records.Kept == 0 && documents(r.Store.Manifest()) > 0:
		return fmt.Errorf("none of %d records was kept (rejected: %s), so the output was left as it is", records.Read, records.Why())
	}
	return nil
}
