// Command read does what a job does before it cleans: it reads a file's papers and repairs their text.
// It writes each paper's id, title and abstract as a line of OUTPUT/papers.tsv.
//
//	read FILE OUTPUT
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"paperpipe/sources"
	"paperpipe/stages"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: read FILE OUTPUT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path, output string) error {
	inputs, err := sources.Discover(ctx, []string{path}, sources.Options{})
	if err != nil {
		return err
	}
	if err := os.Mkdir(output, 0o755); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(output, "papers.tsv"))
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	repair := stages.TextOptions{KeepBoilerplate: true, AllowNoAbstract: true}.Repair()
	err = sources.EachChunk(ctx, inputs[0], 0, func(chunk sources.Chunk, _ int64) error {
		batch, err := repair(ctx, chunk.Decode())
		for _, p := range batch.Papers {
			fmt.Fprintf(out, "%s\t%s\t%s\n", p.ID, p.Title, p.Abstract)
		}
		return err
	})
	return errors.Join(err, out.Flush())
}
