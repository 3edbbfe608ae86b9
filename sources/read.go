package sources

import (
	"context"
	"runtime"

	_ "paperpipe/internal/storage/vfs/s3" // for buckets
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Read streams the papers under some paths, each a file, a folder, a glob, an s3://
// or https:// URL, or "-" for standard input.
//
// Format, layout and compression are recognised from content. Text is UTF-8 unless it has a byte-order mark. A malformed
// record is a reject; a damaged file ends the stream with an error after its good records.
func Read(paths ...string) pipeline.Stream[paper.Batch] {
	return pipeline.From(func(ctx context.Context, emit func(paper.Batch) error) error {
		inputs, err := Discover(ctx, paths, Options{})
		if err != nil {
			return err
		}
		defer Cleanup(inputs)
		return ReadInputs(inputs, 0, runtime.GOMAXPROCS(0)).Each(ctx, emit)
	})
}
