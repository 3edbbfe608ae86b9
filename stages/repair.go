package stages

import (
	"context"
	"strings"

	"paperpipe/paper"
	"paperpipe/stages/internal/language"
	"paperpipe/stages/internal/text"
)

// TextOptions change what Repair and Language do. The zero value is the default.
type TextOptions struct {
	// KeepBoilerplate turns the cutting off: headings, copyright lines and the
	// like stay, and so do both parts of a bilingual abstract.
	KeepBoilerplate bool
	// AllowNoAbstract keeps a record that would be rejected as "no_abstract",
	// and leaves its Abstract empty. Its title may be empty too.
	AllowNoAbstract bool
}

// Repair mends the encoding, markup and broken words of title and abstract, and
// cuts the publisher's boilerplate around the abstract. It rejects a missing
// abstract or a placeholder as "no_abstract", and a web page's text or a notice
// as "not_an_abstract". It lists what it did in the batch's Changes, and leaves
// tokenised text as it is.
func Repair() Stage { return TextOptions{}.Repair() }

// Language sets each paper's Lang and LangScore, and rejects as "language" those
// not in the language of an ISO 639 code. Of an abstract in two languages it keeps
// the part in that one. "any" keeps all papers whole. An unknown code fails the stream.
func Language(code string) Stage { return TextOptions{}.Language(code) }

// Repair is the function Repair with options.
func (o TextOptions) Repair() Stage {
	return func(_ context.Context, b paper.Batch) (paper.Batch, error) {
		return filter(b, o.repair), nil
	}
}

func (o TextOptions) repair(p *paper.Paper, log *text.Log) (reason, detail string) {
	if !p.Tokenised {
		p.Title, p.Abstract = text.RepairWithLog(p.Title, log), text.RepairWithLog(p.Abstract, log)
	}
	if !p.Tokenised && p.Abstract != "" {
		cutLog := log
		if o.KeepBoilerplate {
			cutLog = nil // the cut text is still what is judged
		}
		title, abstract := text.CutBoilerplate(p.Title, p.Abstract, cutLog)
		switch kind := text.Classify(abstract); {
		case kind == text.Placeholder && o.AllowNoAbstract:
			p.Title, p.Abstract = title, ""
		case kind == text.Placeholder:
			return "no_abstract", "the abstract is a placeholder or only boilerplate"
		case kind != "":
			return "not_an_abstract", "the text is " + kind
		case !o.KeepBoilerplate:
			p.Title, p.Abstract = title, abstract
		}
	}
	if strings.TrimSpace(p.Abstract) == "" && !o.AllowNoAbstract {
		return "no_abstract", "the record has no abstract"
	}
	return "", ""
}

// filter is Batch.Filter for a check that reports its changes.
func filter(b paper.Batch, check func(*paper.Paper, *text.Log) (reason, detail string)) paper.Batch {
	log := text.Log{Changes: b.Changes}
	b.Filter(func(p *paper.Paper) (string, string) {
		log.Start(p.ID)
		return check(p, &log)
	})
	b.Changes = log.Changes
	return b
}

// Language is the function Language with options. A paper with no abstract is
// judged by its title, and one with no text at all is kept, with no language.
func (o TextOptions) Language(code string) Stage {
	want, err := language.Parse(code)
	return func(_ context.Context, b paper.Batch) (paper.Batch, error) {
		if err != nil {
			return b, err
		}
		return filter(b, func(p *paper.Paper, log *text.Log) (reason, detail string) {
			if p.Title == "" && p.Abstract == "" {
				return "", ""
			}
			found := language.Detect(p.Title, p.Abstract)
			if !found.Uniform && want != language.Any && !o.KeepBoilerplate && !p.Tokenised {
				found = keepPart(p, want, found, log)
			}
			if p.Lang, p.LangScore = found.Code, found.Score; want != language.Any && p.Lang != want {
				return "language", "detected " + p.Lang + ", not " + want
			}
			return "", ""
		}), nil
	}
}

// keepPart cuts a bilingual abstract to its part in the wanted language, and returns the language of what is left.
func keepPart(p *paper.Paper, want string, whole language.Result, log *text.Log) language.Result {
	start, end := language.Part(p.Abstract, want)
	if end-start == len(p.Abstract) {
		return whole
	}
	// The part may have a heading and keywords of its own.
	_, part := text.CutBoilerplate(p.Title, text.Repair(p.Abstract[start:end]), nil)
	found := language.Detect(p.Title, part)
	if part == "" || found.Code != want {
		return whole
	}
	log.Cut("other_language", p.Abstract[:start]+" "+p.Abstract[end:])
	p.Abstract = part
	return found
}
