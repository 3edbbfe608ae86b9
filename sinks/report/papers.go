package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/storage/store"
)

var paperSample = budget{files: 2, rows: 100, run: 10}

const (
	maxIDsScanned = 4_000_000 // of one file of phrases
	maxShownText  = 5000      // code points of a title or an abstract
	maxShownList  = 50        // phrases of a paper
)

type paperRow struct {
	ID         string   `parquet:"id"`
	Title      string   `parquet:"title"`
	Abstract   string   `parquet:"abstract"`
	Keyphrases []string `parquet:"keyphrases,list"`
	Year       int32    `parquet:"year,optional"`
	Fields     []string `parquet:"fields_of_study,list"`
}

type locatedRow struct {
	Phrase  string  `parquet:"phrase"`
	Present bool    `parquet:"present"`
	Score   float64 `parquet:"score"`
	Field   string  `parquet:"field,optional"`
	Start   int32   `parquet:"start_char,optional"`
	End     int32   `parquet:"end_char,optional"`
}

// shownPaper is a paper as in the paper's Figure 1.
type shownPaper struct {
	About           string
	Title, Abstract []piece
	Phrases         []locatedRow
	More            int // phrases left off the list
}

// A piece of text is highlighted if it has Phrases.
type piece struct{ Text, Phrases string }

func (p *page) samplePapers(c *chapter) error {
	whose, files, _ := p.latestDay("papers/")
	// A run names its files after itself, but may have copied older rows into them.
	own := slices.DeleteFunc(slices.Clone(files), func(f store.File) bool { return !strings.HasPrefix(path.Base(f.Path), p.RunID) })
	if len(own) > 0 && totalRows(own) == p.Records.Kept {
		whose, files = "this run", own
	}
	var shown []shownPaper
	for _, q := range paperSample.spread(files) {
		papers, err := readSpans[paperRow](p, q.File, q.spans(paperSample.run))
		if err != nil {
			return err
		}
		phrases, err := p.phrasesOf(papers, q.File)
		if err != nil {
			return err
		}
		for _, paper := range papers {
			if list := phrases[paper.ID]; len(list) == len(paper.Keyphrases) { // or it lies past the scan
				shown = append(shown, show(paper, list))
			}
		}
	}
	if len(shown) == 0 {
		return nil
	}
	title := fmt.Sprintf("All %d papers of %s", len(shown), whose)
	if total := totalRows(files); int64(len(shown)) < total {
		title = fmt.Sprintf("A sample of %d of the %s papers of %s", len(shown), humanize.Comma(total), whose)
	}
	c.add(panel{Title: title, Papers: shown, Wide: true})
	return nil
}

// phrasesOf reads the phrases of some papers of one file, by id, from its namesake under keyphrases/.
func (p *page) phrasesOf(papers []paperRow, of store.File) (map[string][]locatedRow, error) {
	left := map[string]int{}
	for _, paper := range papers {
		if len(paper.Keyphrases) > 0 {
			left[paper.ID] = len(paper.Keyphrases)
		}
	}
	name := "keyphrases/" + strings.TrimPrefix(of.Path, "papers/")
	files := p.under(name)
	if len(left) == 0 {
		return nil, nil
	} else if len(files) == 0 {
		return nil, fmt.Errorf("%s is not in the manifest", name)
	}
	var spans []span
	var ids []string
	err := p.scanColumn(files[0], "id", func(row int64, value []byte) bool {
		if left[string(value)] > 0 {
			if last := len(spans) - 1; last >= 0 && spans[last].start+spans[last].length == row {
				spans[last].length++
			} else {
				spans = append(spans, span{row, 1})
			}
			id := string(value)
			if ids, left[id] = append(ids, id), left[id]-1; left[id] == 0 {
				delete(left, id)
			}
		}
		return len(left) > 0 && row < maxIDsScanned
	})
	if err != nil {
		return nil, err
	}
	rows, err := readSpans[locatedRow](p, files[0], spans)
	phrases := map[string][]locatedRow{}
	for i, row := range rows {
		phrases[ids[i]] = append(phrases[ids[i]], row)
	}
	return phrases, err
}

func show(paper paperRow, phrases []locatedRow) shownPaper {
	about := []string{shorten(paper.ID, 100)}
	if paper.Year != 0 {
		about = append(about, fmt.Sprint(paper.Year))
	}
	if len(paper.Fields) > 0 {
		about = append(about, shorten(strings.Join(paper.Fields, ", "), 200))
	}
	listed := phrases[:min(len(phrases), maxShownList)]
	for i := range listed {
		listed[i].Phrase = shorten(listed[i].Phrase, 200)
	}
	return shownPaper{
		About: strings.Join(about, " · "), Phrases: listed, More: len(phrases) - len(listed),
		Title: highlight(paper.Title, "title", listed), Abstract: highlight(paper.Abstract, "abstract", listed),
	}
}

// highlight cuts a field at the stored offsets of its phrases. Phrases that overlap share a piece.
func highlight(text, field string, phrases []locatedRow) (pieces []piece) {
	letters := []rune(shorten(text, maxShownText))
	inside := slices.DeleteFunc(slices.Clone(phrases), func(k locatedRow) bool {
		return !k.Present || k.Field != field || k.Start < 0 || k.End <= k.Start || int(k.End) > min(len(letters), maxShownText)
	})
	slices.SortStableFunc(inside, func(a, b locatedRow) int { return cmp.Compare(a.Start, b.Start) })
	done := int32(0)
	cut := func(end int32, phrases ...string) {
		if end > done {
			pieces, done = append(pieces, piece{string(letters[done:end]), strings.Join(phrases, "; ")}), end
		}
	}
	for len(inside) > 0 {
		cut(inside[0].Start)
		end := inside[0].End
		var names []string
		for ; len(inside) > 0 && inside[0].Start < end; inside = inside[1:] {
			end, names = max(end, inside[0].End), append(names, inside[0].Phrase)
		}
		cut(end, names...)
	}
	cut(int32(len(letters)))
	return pieces
}
