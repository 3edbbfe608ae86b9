package sources

import (
	"bufio"
	"errors"
	"io"
	"iter"

	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// ReadLines decodes JSON Lines as they arrive, and never waits for a later line. Each
// line gives a batch of one paper or one reject, so that a caller can answer it: a blank
// one has the reason "blank_line". Each line has its own layout. An error ends the sequence.
func ReadLines(r io.Reader, o Options) iter.Seq2[paper.Batch, error] {
	return func(yield func(paper.Batch, error) bool) {
		s, err := newSettings(o)
		if err != nil {
			yield(paper.Batch{}, err)
			return
		}
		l := &lines{r: bufio.NewReader(s.encoding.Decode(r))}
		from := &origin{name: stdinName, read: s.readAlone}
		for {
			f, err := l.next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(paper.Batch{}, err)
				}
				return
			}
			if f.from = from; !yield(Chunk{[]frame{f}}.Decode(), nil) {
				return
			}
		}
	}
}

// readAlone reads a JSON record as if it were a whole file.
func (s *settings) readAlone(f frame, p *paper.Paper) error {
	if f.blank() {
		return errBlank
	}
	r, err := parseJSON(f, nil)
	if err != nil {
		return err
	}
	reader, err := layout.Detect([]layout.Record{r}, s.fields)
	if err != nil {
		p.ID = r.Get("id").Text()
		return err
	}
	return reader.Read(r, p)
}
