package layout

import (
	"errors"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/paper"
)

// ErrDeleted is what reading a record gives if the provider deletes a paper with it.
var ErrDeleted = errors.New("the provider deleted this paper")

// openAlexDeletions is deleted_ids.csv, or a file under merged_ids. A work
// that was merged is deleted, and the work that it went into stays.
var openAlexDeletions = &layout{
	name:    "OpenAlex deletions",
	keys:    []string{"merge_into_id"},
	columns: map[field][]string{idField: {"work_id", "id"}, updatedField: {"deleted_date", "merge_date"}},
	scheme:  paper.SchemeOpenAlex,
	deletes: true,
	matches: func(r Record) bool {
		return (r.has("work_id", "deleted_date") || r.has("merge_date", "id", "merge_into_id")) && !r.hasAny("title", "abstract")
	},
	read: func(_ Record, p *paper.Paper) error {
		if !isWorkID(p.ID) {
			return errors.New("the id is not that of an OpenAlex work")
		}
		p.ID = "https://openalex.org/" + identity.Key(p.ID)
		return ErrDeleted
	},
}

func isWorkID(id string) bool {
	number, ok := strings.CutPrefix(identity.Key(id), "W")
	return ok && isNumber(number)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// s2Deletions is a delete file of a Semantic Scholar diff. Any list of corpus
// ids looks the same, so the caller must also go by the file's path.
var s2Deletions = &layout{
	name:     "Semantic Scholar deletions",
	scheme:   paper.SchemeSemanticScholar,
	joinRole: Deletions,
	deletes:  true,
	matches:  func(r Record) bool { return len(r) == 1 && r[0].Key == "corpusid" },
	read: func(_ Record, p *paper.Paper) error {
		if !isNumber(p.ID) {
			return errors.New("the corpusid is not a number")
		}
		return ErrDeleted
	},
}
