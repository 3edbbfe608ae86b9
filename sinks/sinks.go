// Package sinks writes papers, rejects and tokens in the formats of prep's output.
package sinks

import (
	"context"
	"errors"
	"io"

	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Writer writes one file. The same calls give the same bytes.
type Writer[Row any] interface {
	// Write adds rows, and keeps no reference to them.
	Write(rows []Row) error
	// Close writes the footer, without which no reader opens the file. It does not close the underlying writer.
	Close() error
}

// Documents starts a Parquet file with the columns of prep's `documents`.
func Documents(w io.Writer) Writer[paper.Paper] {
	return converted[paper.Paper, table.Document]{table.NewWriter[table.Document](w), table.Documents}
}

// Rejects starts a Parquet file with the columns of `rejects`.
func Rejects(w io.Writer) Writer[paper.Reject] {
	return converted[paper.Reject, table.Reject]{table.NewWriter[table.Reject](w), table.Rejects}
}

type converted[Record, Row any] struct {
	*table.Writer[Row]
	rows func([]Record) []Row
}

func (c converted[Record, Row]) Write(records []Record) error { return c.Writer.Write(c.rows(records)) }

// TokenRow is a paper's ID and its token IDs.
type TokenRow = table.Tokens

// Tokens starts a token shard: a Parquet file, or an uncompressed Arrow IPC file that readers can map into memory.
func Tokens(w io.Writer, asArrow bool) (Writer[TokenRow], error) {
	return table.NewTokensWriter(w, asArrow)
}

// Parquet runs a stream and writes its Documents and Rejects. After an error neither
// file has a footer, so no reader takes a part for the whole. It does not close the writers.
func Parquet(ctx context.Context, batches pipeline.Stream[paper.Batch], documents, rejects io.Writer) error {
	kept, dropped := Documents(documents), Rejects(rejects)
	err := batches.Each(ctx, func(b paper.Batch) error {
		return errors.Join(kept.Write(b.Papers), dropped.Write(b.Rejects))
	})
	if err != nil {
		return err
	}
	return errors.Join(kept.Close(), dropped.Close())
}
