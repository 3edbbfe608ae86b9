// Package stages holds the steps that prep applies to each paper, for use in a
// pipeline of your own. Each works on a batch in place, moves what it drops to
// the batch's rejects, and is safe to run with many workers.
package stages

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/stages/internal/dedup"
	"paperpipe/stages/internal/language"
	"paperpipe/stages/internal/text"
)

// Stage is a step over a batch of papers.
type Stage = pipeline.Stage[paper.Batch, paper.Batch]

// Step is a stage of your own, for a job to run. The job reuses stored work only
// while Name and Version stay the same, so change Version when Run would give another result.
type Step struct {
	Name, Version string
	Run           Stage
}

// Version changes whenever the same paper would be cleaned, filtered or matched differently.
const Version = text.Version*1e4 + language.Version*1e2 + dedup.Version

// ParseLanguage checks a code for Language, and returns its usual spelling.
func ParseLanguage(code string) (string, error) { return language.Parse(code) }

// Check makes a stage of a function over one paper, which may change the paper
// and returns a reason to reject it, or "" to keep it.
func Check(check func(p *paper.Paper) (reason, detail string)) Stage {
	return func(_ context.Context, b paper.Batch) (paper.Batch, error) {
		b.Filter(check)
		return b, nil
	}
}

// CleanOptions say what Clean does beyond removing URLs and e-mail addresses.
// The zero value does nothing more.
type CleanOptions struct {
	ASCII       bool // fold to ASCII, except a paper in a script such as Chinese or Arabic
	StripPhones bool // remove phone numbers

	// AllowNoAbstract cleans the title of a paper that comes with no abstract, and applies no limit to it.
	AllowNoAbstract bool

	// Limits on the cleaned abstract; 0 means none.
	MinWords int     // fewer is "too_short"
	MaxWords int     // more is "too_long"
	MaxNoise float64 // a greater share of garbled words is "noise"
}

// Clean removes URLs and e-mail addresses from repaired papers and applies the
// options. A paper with nothing left of its abstract is "no_abstract".
func Clean(o CleanOptions) Stage {
	return func(_ context.Context, b paper.Batch) (paper.Batch, error) { return filter(b, o.clean), nil }
}

func (o CleanOptions) clean(p *paper.Paper, log *text.Log) (reason, detail string) {
	titleOnly := o.AllowNoAbstract && p.Abstract == ""
	title, abstract := p.Title, p.Abstract
	if p.Title, p.Abstract = text.Strip(title, o.StripPhones), text.Strip(abstract, o.StripPhones); p.Title != title || p.Abstract != abstract {
		log.Count("address")
	}
	if o.ASCII {
		fold(p, log)
	}
	if !p.Tokenised {
		p.Title, p.Abstract = o.repairAgain(title, p.Title, log), o.repairAgain(abstract, p.Abstract, log)
	}
	if titleOnly {
		return "", ""
	}
	if p.Abstract == "" {
		return "no_abstract", "cleaning left nothing of the abstract"
	}
	words := strings.Count(p.Abstract, " ") + 1
	switch {
	case words < o.MinWords:
		return "too_short", fmt.Sprintf("%d words; the least is %d", words, o.MinWords)
	case o.MaxWords > 0 && words > o.MaxWords:
		return "too_long", fmt.Sprintf("%d words; the most is %d", words, o.MaxWords)
	case o.MaxNoise > 0:
		if noise := text.Noise(p.Abstract); noise > o.MaxNoise {
			return "noise", fmt.Sprintf("noise is %.2f; the most is %.2f", noise, o.MaxNoise)
		}
	}
	return "", ""
}

// repairAgain mends what cleaning has uncovered, such as a word split at a hyphen that was not ASCII.
func (o CleanOptions) repairAgain(before, cleaned string, log *text.Log) string {
	if cleaned == before {
		return cleaned
	}
	mended := text.MendWords(cleaned, log)
	if mended == cleaned {
		return cleaned
	}
	return text.Strip(mended, o.StripPhones)
}

// fold spares a foreign paper in a script that has no ASCII spelling here, which it would erase.
func fold(p *paper.Paper, log *text.Log) {
	title, abstract := text.Fold(p.Title), text.Fold(p.Abstract)
	before, after := p.Abstract, abstract
	if before == "" {
		before, after = p.Title, title
	}
	if p.Lang != "en" && len(after) < utf8.RuneCountInString(before)*3/4 {
		return
	}
	p.Title, p.Abstract = log.Edit("ascii", p.Title, title), log.Edit("ascii", p.Abstract, abstract)
}
