package run

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
	"paperpipe/sources"
)

// piece is a chunk on its way from the reader to a segment.
type piece struct {
	chunk   sources.Chunk
	records int
	bytes   int
	offset  int64

	kept, labelled, benchmark      int
	fields                         FieldNames
	rejected                       []paper.Reject
	changes                        []paper.Change
	papers, keys, rejects, updates staged.Block
}

// asRead is what must be known of a record before the steps change it.
type asRead struct {
	id, file string
	line     int64
	hash     [sha256.Size]byte
	update   *paper.Paper // if it has no abstract
	kept     bool
}

// process takes a piece through every step on one worker, while its text is in that core's cache.
func (s *scanner) process(ctx context.Context, p *piece) (_ *piece, err error) {
	start := time.Now()
	batch := p.chunk.Decode()
	p.chunk = sources.Chunk{}
	read := make([]asRead, len(batch.Papers))
	for i := range read {
		record := &batch.Papers[i]
		read[i] = asRead{id: record.ID, file: record.SourceFile, line: record.SourceLine, hash: identity.TextHash(record)}
		if strings.TrimSpace(record.Abstract) == "" && record.ID != identity.TextID(read[i].hash) {
			update := *record
			update.Abstract, update.Gold, update.Fields = "", slices.Clone(record.Gold), slices.Clone(record.Fields)
			read[i].update = &update
		}
	}
	timing.Lap(ctx, "parse", start)
	for _, step := range s.steps {
		if batch, err = step(ctx, batch); err != nil {
			return nil, err
		}
	}
	defer timing.Lap(ctx, "pack", time.Now())
	p.kept, p.rejected, p.changes = len(batch.Papers), batch.Rejects, batch.Changes
	for i := range batch.Papers {
		if kept := &batch.Papers[i]; kept.Labelled && kept.AuthorKeywords {
			p.labelled++
		} else if kept.Labelled {
			p.labelled, p.benchmark = p.labelled+1, p.benchmark+1
		}
	}
	p.fields = FieldNamesOf(batch)
	p.papers = staged.Papers.Encode(batch.Papers)
	p.keys = staged.Keys.Encode(keysOf(batch.Papers, read))
	p.rejects = staged.Rejects.Encode(batch.Rejects)
	p.updates = staged.Records.Encode(updatesOf(batch.Rejects, read))
	return p, nil
}

// keysOf finds each paper among the records read, and marks it there as kept. A user's step may have changed its id or place.
func keysOf(papers []paper.Paper, read []asRead) []staged.Key {
	keys, next := make([]staged.Key, len(papers)), 0
	for i := range papers {
		p := &papers[i]
		keys[i] = staged.KeyOf(p)
		samePlace := func(r asRead) bool { return !r.kept && r.line == p.SourceLine && r.file == p.SourceFile }
		at := slices.IndexFunc(read[next:], func(r asRead) bool { return samePlace(r) && r.id == p.ID })
		if at >= 0 {
			at, next = next+at, next+at+1
		} else if at = slices.IndexFunc(read, samePlace); at < 0 {
			keys[i].Raw = identity.TextHash(p)
			continue
		}
		keys[i].Raw, read[at].kept = read[at].hash, true
	}
	return keys
}

func updatesOf(rejects []paper.Reject, read []asRead) (updates []staged.Record) {
	var lacking map[place]bool
	for _, r := range rejects {
		switch {
		case r.Reason == paper.Deleted && r.ID != "":
			updates = append(updates, staged.Record{Deletion: true, Paper: paper.Paper{
				ID: r.ID, Scheme: r.Scheme, Updated: r.Updated, SourceFile: r.SourceFile, SourceLine: r.SourceLine,
			}})
		case r.Reason == NoAbstract:
			if lacking == nil {
				lacking = map[place]bool{}
			}
			lacking[place{r.ID, r.SourceFile, r.SourceLine}] = true
		}
	}
	for _, r := range read {
		if r.update != nil && !r.kept && lacking[place{r.id, r.file, r.line}] {
			updates = append(updates, staged.Record{Paper: *r.update, Raw: r.hash})
		}
	}
	return updates
}
