package feed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/model/words"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/tokenizer"
)

// ErrNotShards means that a path is not the output of prep or examples.
var ErrNotShards = errors.New("is not the output of `pipeline run prep` or `pipeline run examples`")

// Shards is a finished output of prep or examples.
type Shards struct {
	Dir       string
	Manifest  *store.Manifest
	Tokenizer *tokenizer.Tokenizer // nil if there are Words
	Words     *words.Vocabulary
	Marks     Marks
}

// TokenizerDir is where shards keep the tokenizer that they were made with.
const TokenizerDir = "tokenizer"

// OpenShards reads a folder's manifest and tokenizer.
func OpenShards(dir string) (*Shards, error) {
	if info, err := os.Stat(filepath.Join(dir, store.ManifestFile)); err != nil || info.IsDir() {
		return nil, fmt.Errorf("%s %w", dir, ErrNotShards)
	}
	manifest, err := store.ReadManifest(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if manifest.Job != "prep" && manifest.Job != "examples" {
		return nil, fmt.Errorf("%s %w", dir, ErrNotShards)
	}
	s := &Shards{Dir: dir, Manifest: manifest}
	for _, f := range s.Files(TokenizerDir + "/") {
		if err := s.verify(f); err != nil {
			return nil, err
		}
	}
	if files := s.Files(TokenizerDir + "/" + words.File); len(files) > 0 {
		if s.Words, err = words.Load(files[0].In(dir)); err != nil {
			return nil, err
		}
		s.Marks = wordMarks(s.Words)
		return s, nil
	}
	if s.Tokenizer, err = tokenizer.Load(filepath.Join(dir, TokenizerDir)); err != nil {
		return nil, err
	}
	s.Marks, err = MarksOf(s.Tokenizer)
	return s, err
}

// Labelled tells the output of examples from that of prep.
func (s *Shards) Labelled() bool { return s.Manifest.Job == "examples" }

// Files returns those of the manifest whose path starts so.
func (s *Shards) Files(prefix string) []store.File {
	return slices.DeleteFunc(slices.Clone(s.Manifest.Files), func(f store.File) bool { return !strings.HasPrefix(f.Path, prefix) })
}

// Split returns the shards of a split that have rows.
func (s *Shards) Split(name string) []store.File {
	folder := "tokens"
	if s.Labelled() {
		folder = "examples"
	}
	return slices.DeleteFunc(s.Files(folder+"/split="+name+"/"), func(f store.File) bool { return f.Rows == 0 })
}

// Suit says why the shards cannot be fed with these options.
func (s *Shards) Suit(o Options) error {
	marks := len(s.Marks.Start) + len(s.Marks.End)
	switch {
	case o.Objective == Infill && s.Labelled():
		return fmt.Errorf("infilling needs the output of `pipeline run prep`, and %s holds examples", s.Dir)
	case o.Objective != Infill && !s.Labelled():
		return fmt.Errorf("%s needs the output of `pipeline run examples`, and %s holds prep's", o.Objective, s.Dir)
	case o.Objective.Copies() && s.Words == nil:
		return fmt.Errorf("%s holds subwords, and a generator that copies needs whole words; make them with `pipeline run examples --words N`", s.Dir)
	case !o.Objective.Copies() && s.Words != nil:
		return fmt.Errorf("%s holds whole words, and %s needs subwords; make them with `pipeline run examples --tokenizer NAME`", s.Dir, o.Objective)
	case (o.Objective == Infill || o.Objective == Masked) && s.Marks.Mask < 0:
		return fmt.Errorf("%s needs a tokenizer with a mask token, and that of %s has none", o.Objective, s.Dir)
	case min(o.MaxSource, o.MaxTarget) <= marks:
		return fmt.Errorf("a length of %d tokens leaves no room beside the start and end marks", min(o.MaxSource, o.MaxTarget))
	case len(s.Split(o.Split)) == 0:
		return fmt.Errorf("%s has no rows in its %s split", s.Dir, o.Split)
	}
	return nil
}

func (s *Shards) verify(f store.File) error {
	err := store.Verify(s.Dir, f)
	if errors.As(err, new(*store.FileError)) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is damaged: %w; run `pipeline run %s` again to remake it", s.Dir, err, s.Manifest.Job)
	}
	return err
}

type pairRow struct {
	Source []int32 `parquet:"source,list"`
	Target []int32 `parquet:"target,list"`
}

type taggedRow struct {
	Words []int32 `parquet:"words,list"`
	Tags  []int32 `parquet:"tags,list"`
}

// each visits the one or two lists that an objective needs of every row of a split.
func (s *Shards) each(ctx context.Context, o Options, visit func(first, second []int32) error) error {
	for _, f := range s.Split(o.Split) {
		if err := s.verify(f); err != nil {
			return err
		}
		var err error
		switch path := f.In(s.Dir); {
		case filepath.Ext(path) == ".arrow":
			err = eachArrowRow(ctx, path, func(ids []int32) error { return visit(ids, nil) })
		case o.Objective == Infill:
			err = eachRow(ctx, path, func(r *table.Tokens) error { return visit(r.IDs, nil) })
		case o.Objective == Tagging:
			err = eachRow(ctx, path, func(r *taggedRow) error { return visit(r.Words, r.Tags) })
		default:
			err = eachRow(ctx, path, func(r *pairRow) error { return visit(r.Source, r.Target) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func eachRow[Row any](ctx context.Context, path string, visit func(*Row) error) error {
	return table.Read(path, func(rows []Row) error {
		for i := range rows {
			if err := visit(&rows[i]); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}
