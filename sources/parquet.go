package sources

import (
	"errors"
	"io"
	"strconv"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/sources/internal/layout"
	"paperpipe/sources/internal/parquetrows"
)

// parquet frames a Parquet file's rows, numbered from 1.
func (s *scanner) parquet(c content) error {
	data, err := s.seekable(c)
	if err != nil {
		return err
	}
	end := make([]byte, len(parquetMagic))
	if _, err := data.ReadAt(end, data.Size()-int64(len(end))); err == nil && string(end) != parquetMagic {
		return ended(c.name, 0, decompress.Damaged("Parquet", io.ErrUnexpectedEOF))
	}
	rows, err := parquetrows.Open(data, data.Size(), maxRecord, func(column string) bool {
		return layout.Uses(layout.Key(column), s.fields)
	})
	if err != nil {
		return ended(c.name, 0, decompress.Damaged("Parquet", decompress.NoEOF(err)))
	}
	defer rows.Close()
	stored, _ := rows.Lookup("pipeline.format_version")
	if version, _ := strconv.Atoi(stored); version > table.Version {
		return store.TooNew(c.name, version, table.Version)
	}
	var number int64
	return s.frames(&origin{name: c.name, format: "Parquet", records: rows.NumRows(), parse: parseJSON}, func() (frame, error) {
		number++
		text, err := rows.Next()
		switch {
		case errors.Is(err, parquetrows.ErrTooLarge):
			return frame{line: number, fault: errTooLarge}, s.meter.Inflated("Parquet", maxRecord)
		case err != nil:
			return frame{}, decompress.Damaged("Parquet", err)
		}
		return frame{line: number, text: text}, s.meter.Inflated("Parquet", len(text))
	})
}
