package train

import (
	"context"
	"errors"
	"fmt"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/train/internal/example"
)

// DefaultPrompt is a generator's usual input.
const DefaultPrompt = example.DefaultPrompt

// AutoNormalise picks the news benchmark's normaliser for news, and the scientific one otherwise.
const AutoNormalise = "auto"

// ExampleOptions are the settings of Examples; see the flags of the same names.
type ExampleOptions struct {
	run.Options
	example.Settings
	Tokenizer, Dedup                     string
	Words                                int
	Valid, Decontaminate, Block, Unblock []string
}

// Examples turns labelled papers into fine-tuning shards. It is prep with a lighter
// scan, and with a source, a target and tags for each paper in place of its tokens.
func Examples(ctx context.Context, o ExampleOptions) (*report.Result, error) {
	if (o.Tokenizer == "") == (o.Words == 0) {
		return nil, o.noVocabulary()
	}
	r, err := run.Start(ctx, "examples", o.Options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	vocabulary, err := openVocabulary(ctx, r, o)
	if err != nil {
		return nil, err
	}
	rules, valid, err := o.rules(ctx, r)
	if err != nil {
		return nil, err
	}

	scanned, err := corpus.ScanLabelled(ctx, r)
	if err != nil {
		return nil, err
	}
	decided, err := corpus.Decide(ctx, r, scanned, rules)
	if err != nil {
		return nil, err
	}
	validInputs, err := addValidation(ctx, r, decided, valid)
	if err != nil {
		return nil, err
	}
	if o.Normalise, err = chooseNormaliser(ctx, r, scanned.Inputs, o.Normalise); err != nil {
		return nil, err
	}
	encoding, err := vocabulary.encoding(ctx, r, decided, o.Settings)
	if err != nil {
		return nil, err
	}
	files, err := corpus.Write(ctx, r, decided, encoding)
	if err != nil {
		return nil, err
	}
	return corpus.Publish(r, decided, files, map[string]any{
		"prompt": o.Prompt, "normalise": o.Normalise, "max-source-tokens": o.MaxSource, "max-target-tokens": o.MaxTarget,
		"tokenizer": encoding.Key["the tokenizer"], "valid": validInputs,
	})
}

func (o ExampleOptions) noVocabulary() error {
	if o.Tokenizer == "" {
		return run.Usagef("--tokenizer is required, or else --words")
	}
	return run.Usagef("give --tokenizer or --words, not both")
}

// rules also finds --valid. A copy of a validation paper counts as contaminated.
func (o ExampleOptions) rules(ctx context.Context, r *run.Run) (rules corpus.Rules, valid []*sources.Input, err error) {
	filters := corpus.Filters{Dedup: o.Dedup, Decontaminate: o.Decontaminate, Block: o.Block, Unblock: o.Unblock, Replace: true}
	if rules, err = corpus.OpenRules(ctx, r, filters, validationShare); err != nil || len(o.Valid) == 0 {
		return rules, nil, err
	}
	if valid, err = r.Discover(ctx, o.Valid, r.Fields); err != nil {
		return rules, nil, fmt.Errorf("--valid: %w", err)
	}
	if len(valid) == 0 {
		return rules, nil, run.Usagef("--valid: no papers found in %q", o.Valid)
	}
	rules.ValidateOn(valid)
	return rules, valid, nil
}

// validationShare holds out a twentieth of the papers, at least one and at most 2,000.
func validationShare(papers int64) []corpus.Split {
	return []corpus.Split{{Name: corpus.Valid, Size: int(min(2000, max(papers/20, 1), papers/2))}}
}

// addValidation reads --valid whole, so that losses of different runs compare. It returns its entries for the manifest.
func addValidation(ctx context.Context, r *run.Run, c *corpus.Corpus, valid []*sources.Input) ([]store.Input, error) {
	if r.Metrics.Records.Kept == 0 {
		return nil, fmt.Errorf("no paper is left to learn from (rejected: %s); give --input papers with gold keyphrases", r.Metrics.Records.Why())
	}
	described, err := r.DescribeAll(valid)
	if err != nil || len(valid) == 0 {
		return described, err
	}
	key := store.Key{"--valid": store.Fingerprint([]any{described, r.Fields, r.Encoding, r.RecordList, sources.Version, stages.Version, staged.Version})}
	count, files, err := store.Do(r.Store, "the validation papers", key, func(t *store.Task) (count int64, err error) {
		file, err := t.Create("")
		if err != nil {
			return 0, err
		}
		err = sources.ReadInputs(valid, 0, 1).Then(1, stages.Repair()).Then(1, run.Whole).Each(ctx, func(b paper.Batch) error {
			count += int64(len(b.Papers))
			_, err := file.Write(staged.Papers.Encode(b.Papers))
			return err
		})
		return count, err
	})
	if err != nil {
		return nil, fmt.Errorf("--valid: %w", err)
	}
	r.Metrics.Records.Read += count
	r.Metrics.Records.Kept += count
	c.AddSplit(corpus.Valid, files[0])
	return described, nil
}

var errEnough = errors.New("enough")

// chooseNormaliser goes by the first paper, since one model reads one form of text.
func chooseNormaliser(ctx context.Context, r *run.Run, scanned []run.Scanned, name string) (string, error) {
	if name != AutoNormalise {
		return name, nil
	}
	err := r.Staged(run.Segments(scanned), 1, nil).Each(ctx, func(rows run.Rows) error {
		if len(rows.Papers) == 0 {
			return nil
		}
		name = normalise.For(&paper.Paper{News: rows.Papers[0].News}).Name()
		return errEnough
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return name, err
}
