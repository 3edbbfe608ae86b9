package corpus

import (
	"context"
	"io"
	"strings"
	"unsafe"

	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
	"paperpipe/sinks"
)

// Tokens is prep's encoding: the token ids of each paper's title and abstract, made on so many cores at most.
func Tokens(t *Tokenizer, format string, cores int) Encoding {
	// Each is made when first wanted. A sync.Pool would drop their warm caches at each collection.
	encoders := make(chan *encoder, cores)
	for range cores {
		encoders <- nil
	}
	tokenize := func(_ context.Context, papers []paper.Paper) ([]sinks.TokenRow, error) {
		e := <-encoders
		if e == nil {
			e = &encoder{Encoder: t.NewEncoder()}
		}
		defer func() { encoders <- e }()
		return e.rows(papers), nil
	}
	write := func(ctx context.Context, to io.Writer, from Selection, workers int, wrote func(rows, tokens int)) error {
		w, err := sinks.Tokens(to, format == Arrow)
		if err != nil {
			return err
		}
		err = timing.Each(ctx, from.times, "write tokens", through(from, "tokenize", workers, tokenize), func(rows []sinks.TokenRow) error {
			tokens := 0
			for _, row := range rows {
				tokens += len(row.IDs)
			}
			wrote(len(rows), tokens)
			return w.Write(rows)
		})
		if err != nil {
			return err
		}
		return w.Close()
	}
	return Encoding{Folder: "tokens", Extension: format, Key: store.Key{"the tokenizer": t.Digest}, Files: t.Files, Write: write, tokenizer: t}
}

type encoder struct {
	*tokenizer.Encoder
	text []byte
}

// rows returns the tokens of some papers, which share no memory with them.
func (e *encoder) rows(papers []paper.Paper) []sinks.TokenRow {
	size, idBytes := 0, 0
	for i := range papers {
		size, idBytes = size+len(papers[i].Title)+len(papers[i].Abstract), idBytes+len(papers[i].ID)
	}
	ids := make([]int32, 0, size/4) // one allocation usually serves the batch
	var names strings.Builder
	names.Grow(idBytes)
	rows := make([]sinks.TokenRow, len(papers))
	for i := range papers {
		p, start := &papers[i], len(ids)
		text := p.Abstract
		if p.Title != "" {
			e.text = append(append(append(e.text[:0], p.Title...), ' '), text...)
			text = unsafe.String(&e.text[0], len(e.text))
		}
		ids = e.Append(ids, text)
		names.WriteString(p.ID)
		rows[i] = sinks.TokenRow{ID: names.String()[names.Len()-len(p.ID):], IDs: ids[start:]}
	}
	return rows
}
