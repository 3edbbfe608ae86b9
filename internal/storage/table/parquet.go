// Package table defines the output tables and writes them as Parquet and Arrow.
package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// Version numbers the tables' columns. Every file has it in its metadata.
const Version = 2

const (
	versionKey = "pipeline.format_version"
	// A row group is built in memory, and readers load one at a time.
	rowGroupBytes = 16 << 20
	// Edit encodes a page of each column again for each row, so the tables that it is for have small ones.
	editedPageBytes = 16 << 10
)

var codec = &zstd.Codec{Level: zstd.SpeedFastest}

// Writer writes rows of one table as Parquet. The same calls give the same bytes.
type Writer[Row any] struct {
	parquet *parquet.GenericWriter[Row]
	batch   int // a page can end only after so many rows
	flushed int64
	rows    int64
}

// NewWriter chooses the encodings that every reader knows: version 1 pages,
// with plain or dictionary values.
func NewWriter[Row any](w io.Writer) *Writer[Row] {
	batch, pageBytes := math.MaxInt, parquet.DefaultPageBufferSize
	switch any(new(Row)).(type) {
	case *Paper:
		batch, pageBytes = 32, editedPageBytes
	case *Keyphrase, *Concept:
		batch, pageBytes = 512, editedPageBytes
	}
	return &Writer[Row]{batch: batch, parquet: parquet.NewGenericWriter[Row](w,
		parquet.PageBufferSize(pageBytes),
		parquet.Compression(codec),
		parquet.DataPageVersion(1),
		parquet.DataPageStatistics(false),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.SkipPageBounds("abstract"),
		parquet.SkipPageBounds("raw_output"),
		parquet.SkipPageBounds("ids", "list", "element"),
		parquet.CreatedBy("pipeline", strconv.Itoa(Version), "parquet-go"),
		parquet.KeyValueMetadata(versionKey, strconv.Itoa(Version)),
	)}
}

// Write adds rows.
func (w *Writer[Row]) Write(rows []Row) error {
	for batch := range slices.Chunk(rows, w.batch) {
		if _, err := w.parquet.Write(batch); err != nil {
			return err
		}
	}
	w.rows += int64(len(rows))
	if w.parquet.Size()-w.flushed < rowGroupBytes {
		return nil
	}
	err := w.parquet.Flush()
	w.flushed = w.parquet.Size()
	return err
}

// Rows returns the number of rows so far.
func (w *Writer[Row]) Rows() int64 { return w.rows }

// Close writes the footer. It does not close the underlying writer.
func (w *Writer[Row]) Close() error { return w.parquet.Close() }

// Read calls visit on the rows of one of our Parquet files, a batch at a time.
// Row may have just some of the file's columns; only those are read.
func Read[Row any](path string, visit func([]Row) error) error {
	return open(path, func(file *parquet.File) error { return read(path, file, visit) })
}

// VersionOf returns the Version that wrote a file.
func VersionOf(path string) (version int, err error) {
	err = open(path, func(file *parquet.File) error {
		version = versionOf(file)
		return nil
	})
	return version, err
}

func versionOf(file *parquet.File) int {
	found, _ := file.Lookup(versionKey)
	version, _ := strconv.Atoi(found)
	return version
}

func open(path string, use func(*parquet.File) error) error {
	f, err := vfs.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	file, err := parquet.OpenFile(f, f.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(path), err)
	}
	if version := versionOf(file); version > Version {
		return store.TooNew(vfs.Display(path), version, Version)
	}
	return use(file)
}

func read[Row any](path string, file *parquet.File, visit func([]Row) error) error {
	reader := parquet.NewGenericReader[Row](file)
	defer reader.Close()
	for {
		rows := make([]Row, 512)
		n, readErr := reader.Read(rows)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return fmt.Errorf("%s: %w", vfs.Display(path), readErr)
		}
		if err := visit(rows[:n]); err != nil || readErr != nil {
			return err
		}
	}
}
