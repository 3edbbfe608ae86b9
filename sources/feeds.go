package sources

import (
	"bufio"
	"maps"
	"slices"

	"paperpipe/paper"
	"paperpipe/sources/internal/feeds"
	"paperpipe/sources/internal/layout"
)

// detectFeed returns the way to frame a file of XML or tagged text, or nil if head starts no such file.
func detectFeed(head string) func(s *scanner, name string, r *bufio.Reader) error {
	feed := feeds.Detect(head)
	if feed == nil {
		return nil
	}
	return func(s *scanner, name string, r *bufio.Reader) error { return s.feed(feed, name, r) }
}

func (s *scanner) feed(feed *feeds.Feed, name string, r *bufio.Reader) error {
	paths := slices.Collect(maps.Values(s.Fields))
	read := func(f frame, p *paper.Paper) (layout.Record, error) {
		values, err := feed.Read(feeds.Record{Line: f.line, Text: f.text}, paths, p)
		if err != nil || len(values) == 0 {
			return nil, err
		}
		id := p.ID
		if err = s.fields.Apply(values, p); p.ID != id {
			p.Scheme = ""
		}
		p.AuthorKeywords = p.Labelled // mapped keywords do not make the file a benchmark
		return values, err
	}
	from := &origin{name: name, format: feed.Format, kind: kind(feed.Layout), fullText: feed.FullText}
	from.read = func(f frame, p *paper.Paper) error {
		_, err := read(f, p)
		return err
	}
	records := feed.Records(r, maxRecord)
	next := func() (frame, error) {
		record, err := records()
		return frame{line: record.Line, text: record.Text, fault: record.Fault}, err
	}
	if s.probing {
		next = s.sampleFeed(from, next, read)
	}
	return s.frames(from, next)
}

// sampleFeed notes in from what the first records have, and returns a framer that starts again with them.
func (s *scanner) sampleFeed(from *origin, next framer, read func(frame, *paper.Paper) (layout.Record, error)) framer {
	var held []frame
	var sample []layout.Record
	var end error
	for size := 0; len(held) < sampleRecords && size < sampleBytes && (!from.labelled || !s.fields.Empty()); {
		var f frame
		if f, end = next(); end != nil {
			break
		}
		held, size = append(held, f), size+f.size()
		if f.fault == nil {
			var p paper.Paper
			if values, err := read(f, &p); err == nil {
				sample, from.labelled = append(sample, values), from.labelled || p.Labelled
			}
		}
	}
	if len(sample) > 0 { // a file of deletions says nothing about a path
		from.mapped = new(s.fields.Seen(sample))
	}
	return replay(held, end, next)
}

// replay gives the held frames, and then the error that ended them or else the rest.
func replay(held []frame, end error, rest framer) framer {
	return func() (f frame, err error) {
		switch {
		case len(held) > 0:
			f, held = held[0], held[1:]
			return f, nil
		case end != nil:
			return f, end
		}
		return rest()
	}
}
