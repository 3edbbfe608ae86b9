// Package sources reads papers into a pipeline of your own.
package sources

import (
	"context"
	"runtime"

	"paperpipe/internal/ingest"
	"paperpipe/internal/source"
	_ "paperpipe/internal/vfs/s3" // for buckets
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Read streams the papers under some paths, each a file, a folder, a glob, an s3://
// or https:// URL, or "-" for standard input.
//
// Layout, compression and encoding are recognised from content. A malformed
// record is a reject; a damaged file ends the stream with an error after its good records.
func Read(paths ...string) pipeline.Stream[paper.Batch] {
	return pipeline.From(func(ctx context.Context, emit func(paper.Batch) error) error {
		inputs, err := source.Discover(ctx, paths, source.Options{})
		if err != nil {
			return err
		}
		defer source.Cleanup(inputs)
		return ingest.Read(inputs, 0, runtime.GOMAXPROCS(0)).Each(ctx, emit)
	})
}
