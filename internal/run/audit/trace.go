package audit

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// Trace writes what became of every record with an id, DOI, PMID or arXiv id, and returns an error if there is none.
func Trace(ctx context.Context, w io.Writer, dir, id string) error {
	manifest, err := readManifest(dir)
	if err != nil {
		return err
	}
	t := tracer{w: w, id: id, key: identity.Key(id), doi: identity.DOI(id), pmid: identity.PMID(id)}
	for _, f := range manifest.Files {
		if path.Ext(f.Path) != ".parquet" {
			continue
		}
		switch top, _, _ := strings.Cut(f.Path, "/"); top {
		case "documents":
			err = each(ctx, f.In(dir), func(d *documentRow) {
				split := strings.TrimPrefix(path.Base(path.Dir(f.Path)), "split=")
				t.found(d.located, "kept in the "+split+" split", f.Path, d.Title)
			})
		case "papers":
			err = each(ctx, f.In(dir), func(p *paperRow) {
				t.found(p.located, "keyphrased by "+p.Model+" in run "+p.RunID, f.Path, p.Title, strings.Join(p.Keyphrases, "; "))
			})
		case "history":
			err = each(ctx, f.In(dir), func(p *paperRow) {
				t.found(p.located, "replaced; it was keyphrased by "+p.Model+" in run "+p.RunID, f.Path, p.Title, strings.Join(p.Keyphrases, "; "))
			})
		case "rejects":
			err = each(ctx, f.In(dir), func(r *table.Reject) {
				t.found(located{ID: r.ID, DOI: r.DOI, SourceFile: r.SourceFile, SourceLine: r.SourceLine}, "rejected as "+r.Reason, f.Path, r.Detail)
			})
		}
		if err != nil {
			return err
		}
	}
	if t.count == 0 {
		return fmt.Errorf("no record in %s has the id, DOI or PMID %q; a line that could not be read is in rejects/ by file and line, without an id", vfs.Display(dir), id)
	}
	return nil
}

type located struct {
	ID         string `parquet:"id"`
	DOI        string `parquet:"doi,optional"`
	PMID       string `parquet:"pmid,optional"`
	ArxivID    string `parquet:"arxiv_id,optional"`
	SourceFile string `parquet:"source_file"`
	SourceLine int64  `parquet:"source_line"`
}

type documentRow struct {
	located
	Title string `parquet:"title"`
}

type paperRow struct {
	documentRow
	Keyphrases []string `parquet:"keyphrases,list"`
	Model      string   `parquet:"model"`
	RunID      string   `parquet:"run_id"`
}

func each[Row any](ctx context.Context, file string, visit func(*Row)) error {
	return table.Read(file, func(rows []Row) error {
		for i := range rows {
			visit(&rows[i])
		}
		return context.Cause(ctx)
	})
}

type tracer struct {
	w                  io.Writer
	id, key, doi, pmid string
	count              int
}

// names reports whether the id that is looked for is one of a record's, in any spelling.
func (t *tracer) names(at located) bool {
	own, qualified := strings.CutPrefix(at.ID, identity.Qualified(at.SourceFile, ""))
	return at.ID == t.id || identity.Key(own) == t.key || qualified && strings.HasPrefix(own, t.id+":") ||
		t.doi != "" && identity.DOI(at.DOI) == t.doi || t.pmid != "" && at.PMID == t.pmid || at.ArxivID != "" && identity.Key(at.ArxivID) == t.key
}

func (t *tracer) found(at located, outcome, file string, details ...string) {
	if !t.names(at) {
		return
	}
	t.count++
	fmt.Fprintln(t.w, progress.Printable(fmt.Sprintf("%s (%s) was %s", at.ID, run.Place(at.SourceFile, at.SourceLine), outcome)))
	for _, line := range append(details, "in "+file) {
		fmt.Fprintln(t.w, " ", progress.Printable(line))
	}
}
