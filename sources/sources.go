// Package sources finds input files and reads papers from them. Format, layout
// and compression are recognised from content.
//
// Most programs need only [Read], or [Discover] and [ReadInputs] to pass [Options].
// [ReadLines] answers a stream line by line. The rest serves jobs that resume or
// run on several machines: [EachChunk] frames records, which is cheap and serial,
// and [Chunk.Decode] turns them into papers, which is costly and can run in parallel.
package sources

import (
	"cmp"
	"io"
	"log/slog"
	"os"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sources/internal/layout"
)

// Version changes whenever the same file would give other papers or other chunks.
const Version = 2

// Options holds the settings for finding and reading inputs. The zero value works.
type Options struct {
	Fields     map[string]string // from a field's name to its dotted path in a record
	Encoding   string            // of text without a byte-order mark; UTF-8 if empty
	RecordList string            // the dotted path of the list of records in a JSON document that wraps them
	TempDir    string            // for spooled pipes and joins; the system's if empty
	Memory     int64             // the bytes that a join may hold; 256 MiB if zero
	Stdin      io.Reader         // what "-" reads; os.Stdin if nil
	Exclude    []string          // folders never walked into
	Log        *slog.Logger      // nothing is logged if nil
}

// Validate checks the field map and the name of the encoding.
func (o Options) Validate() error {
	_, err := newSettings(o)
	return err
}

// settings are Options checked and with their defaults filled in.
type settings struct {
	Options
	fields   layout.FieldMap
	encoding decompress.Encoding
}

func newSettings(o Options) (*settings, error) {
	if o.Memory <= 0 {
		o.Memory = 256 << 20
	}
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	fields, badField := layout.NewFieldMap(o.Fields)
	encoding, badEncoding := decompress.ParseEncoding(o.Encoding)
	return &settings{o, fields, encoding}, cmp.Or(badField, badEncoding)
}

// Input is a file, or a few files that only make sense together. Discover makes them.
type Input struct {
	Name        string     // relative to the path that named it, with slashes; unique within a Discover
	Files       []vfs.Info // every file whose content decides the records
	Paths       []string   // a path of each of Files that is fit to show and to store
	Names       []string   // the name of each of Paths, which its records carry
	Argument    int        // rises with the place, among the paths given, of the one that named it
	Layout      string     // in words, such as "S2ORC 2020 metadata"
	Format      string     // in words, such as "JSON Lines"
	Compression string     // such as "gzip" or "gzip+tar"; "none" if there is none
	Size        int64      // stored bytes
	Labelled    bool       // whether its first records have gold keyphrases
	FullText    bool       // whether its records hold full texts, of which only title and abstract are read
	Records     int64      // how many it has, if that is known without reading it again; else 0
	// Abstracts holds a join's shards of abstracts, each on its own. A join reads
	// all its files before it gives a record, so a quick look must go to these.
	Abstracts []*Input

	settings *settings
	units    []*unit
	joined   bool
	spooled  []string
}

// Spooled reports whether the input is a copy of a pipe, whose path says nothing about it.
func (in *Input) Spooled() bool { return len(in.spooled) > 0 }

// Cleanup deletes the copies that Discover made of standard input and other pipes.
func Cleanup(inputs []*Input) {
	for _, in := range inputs {
		for _, path := range in.spooled {
			_ = os.Remove(path)
		}
	}
}
