// Package sinks writes the end of a pipeline of your own.
package sinks

import (
	"context"
	"errors"
	"io"

	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Parquet runs a stream and writes two files, with the columns of prep's
// `documents` and `rejects`. After an error neither has a footer, so no reader
// takes a part for the whole. It does not close the writers.
func Parquet(ctx context.Context, batches pipeline.Stream[paper.Batch], documents, rejects io.Writer) error {
	kept, dropped := table.NewWriter[table.Document](documents), table.NewWriter[table.Reject](rejects)
	err := batches.Each(ctx, func(b paper.Batch) error {
		return errors.Join(kept.Write(table.Documents(b.Papers)), dropped.Write(table.Rejects(b.Rejects)))
	})
	if err != nil {
		return err
	}
	return errors.Join(kept.Close(), dropped.Close())
}
