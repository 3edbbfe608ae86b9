package eval

import (
	"encoding/hex"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
)

// Predictions pairs gold documents with the phrases predicted for them.
type Predictions interface {
	// For returns the phrases for the next gold document.
	For(gold *paper.Paper) ([]string, error)
	// Finish checks that the counts agree. If --limit cut the gold short,
	// predictions may be left over.
	Finish(log *slog.Logger, limited bool) error
	// Models names the models behind the predictions that were taken, where that is known.
	Models() []string
}

// Load reads a keyphrase output folder or a predictions file into memory.
func Load(path string, log *slog.Logger) (Predictions, error) {
	info, err := vfs.Stat(path)
	if err != nil {
		return nil, run.Named(err)
	}
	if !info.Mode.IsDir() {
		return loadFile(path, log)
	}
	manifest, err := store.ReadManifest(path)
	if err != nil || manifest.Job != "keyphrase" {
		return nil, run.Usagef("%s is a folder, but not the output of `pipeline run keyphrase`; name a file in it", vfs.Display(path))
	}
	return loadFolder(path, manifest.Files)
}

// inTurn is predictions without ids, one for each gold document in order.
type inTurn struct {
	path    string
	phrases [][]string
	taken   int
	lines   bool // whether they came as plain lines
}

func (p *inTurn) Models() []string { return nil }

// For goes on past the end, so that Finish can give both counts.
func (p *inTurn) For(*paper.Paper) ([]string, error) {
	if p.taken++; p.taken > len(p.phrases) {
		return nil, nil
	}
	return p.phrases[p.taken-1], nil
}

func (p *inTurn) Finish(log *slog.Logger, limited bool) error {
	if p.lines && !slices.ContainsFunc(p.phrases, func(phrases []string) bool { return len(phrases) > 1 }) {
		log.Warn("no line of " + p.path + " has a ';', so each was taken as one phrase")
	}
	surplus := p.phrases[min(p.taken, len(p.phrases)):]
	switch {
	case p.taken > len(p.phrases):
	case len(surplus) == 0 || limited:
		return nil
	case p.lines && strings.TrimSpace(strings.Join(slices.Concat(surplus...), "")) == "":
		log.Warn("ignoring blank lines at the end of "+p.path, "lines", len(surplus))
		return nil
	}
	return fmt.Errorf("count mismatch: %s has predictions for %d documents and the gold has %d; "+
		"without ids there must be exactly a line for each (a blank line counts)", p.path, len(p.phrases), p.taken)
}

// byID is predictions that say which paper they are for.
type byID struct {
	path  string
	ids   map[string]*prediction
	texts map[string][]*prediction // by text hash, where that is known
}

type prediction struct {
	id      string
	phrases []string
	taken   bool

	title, model string // known in a folder
}

func newByID(path string) *byID {
	return &byID{path: path, ids: map[string]*prediction{}, texts: map[string][]*prediction{}}
}

func (p *byID) For(gold *paper.Paper) ([]string, error) {
	hash := identity.TextHash(gold)
	// Equal text settles it even where ids collide, and may serve a repeated document twice.
	for _, found := range p.texts[hex.EncodeToString(hash[:])] {
		if found.id == gold.ID {
			found.taken = true
			return found.phrases, nil
		}
	}
	found := p.ids[identity.Qualified(gold.SourceFile, gold.ID)]
	if found == nil {
		found = p.ids[gold.ID]
	}
	place := run.Place(gold.SourceFile, gold.SourceLine)
	switch {
	case found == nil:
		return nil, fmt.Errorf("%s has no prediction for id %q (%s); every gold document needs one, "+
			"and it has %d", p.path, gold.ID, place, len(p.ids))
	case !sameTitle(found.title, gold.Title):
		return nil, fmt.Errorf("in %s, id %q is another paper than at %s; check that they are for the same test set", p.path, gold.ID, place)
	case found.taken:
		return nil, fmt.Errorf("the gold has id %q twice (again at %s), so predictions cannot be joined by it; "+
			"score each file on its own", gold.ID, place)
	}
	found.taken = true
	return found.phrases, nil
}

// sameTitle lets a paper match its id in another edition, such as the tokenised one,
// but not a stranger that has the same number. It needs half of the shorter title's words.
func sameTitle(a, b string) bool {
	words := func(title string) []string {
		return strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return r < 'a' || r > 'z' })
	}
	short, long := words(a), words(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	slices.Sort(long)
	shared := 0
	for _, word := range short {
		if _, found := slices.BinarySearch(long, word); found {
			shared++
		}
	}
	return 2*shared >= len(short)
}

func (p *byID) Models() []string {
	models := map[string]bool{}
	for _, found := range p.ids {
		if found.taken && found.model != "" {
			models[found.model] = true
		}
	}
	return slices.Sorted(maps.Keys(models))
}

// Finish accepts a folder that holds other papers too, as a nightly output does.
func (p *byID) Finish(log *slog.Logger, limited bool) error {
	extra := 0
	for _, found := range p.ids {
		if !found.taken {
			extra++
		}
	}
	switch {
	case extra == 0 || limited:
	case len(p.texts) > 0:
		log.Warn("some papers in the folder are not in the gold, and were not scored", "papers", extra)
	default:
		return fmt.Errorf("count mismatch: %s has predictions for %d documents and the gold has %d; "+
			"check that they are for the same test set", p.path, len(p.ids), len(p.ids)-extra)
	}
	return nil
}

// loadFolder reads the phrases in a keyphrase output.
func loadFolder(dir string, files []store.File) (Predictions, error) {
	type row struct {
		ID         string   `parquet:"id"`
		SourceID   string   `parquet:"source_id"`
		Title      string   `parquet:"title"`
		Model      string   `parquet:"model"`
		TextHash   string   `parquet:"text_hash"`
		Keyphrases []string `parquet:"keyphrases,list"`
	}
	p := newByID(vfs.Display(dir))
	for _, f := range files {
		if !strings.HasPrefix(f.Path, "papers/") {
			continue
		}
		err := table.Read(f.In(dir), func(rows []row) error {
			for _, r := range rows {
				p.ids[r.ID] = &prediction{id: r.SourceID, phrases: r.Keyphrases, title: r.Title, model: r.Model}
				p.texts[r.TextHash] = append(p.texts[r.TextHash], p.ids[r.ID])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}
