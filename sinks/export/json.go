package export

import (
	"context"
	"encoding/json"
	"io"
)

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// jsonLines writes a line for each row of a table.
func (f *folder) jsonLines(ctx context.Context, w io.Writer, table string) error {
	encoder := newEncoder(w)
	return f.each(ctx, func(p stored) (err error) {
		switch table {
		case papers:
			return encoder.Encode(p.JSON(p.phrases, p.concepts))
		case keyphrases:
			for i := 0; i < len(p.phrases) && err == nil; i++ {
				err = encoder.Encode(p.phrases[i].JSON())
			}
		default:
			for i := 0; i < len(p.concepts) && err == nil; i++ {
				err = encoder.Encode(p.concepts[i].JSON())
			}
		}
		return err
	})
}
