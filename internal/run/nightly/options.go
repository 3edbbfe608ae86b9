package nightly

import (
	"context"
	"maps"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/sources"
	"paperpipe/stages"
)

// Options are keyphrase's settings; see the flags of the same names.
type Options struct {
	run.Options
	ModelOptions
	Language        string
	KeepBoilerplate bool
	KeepTitleOnly   bool
	Keep            []string
	Steps           []stages.Step
	Backfill        bool
	Rollback        bool
	Block           []string
	Unblock         []string
	Protocol        score.Protocol
	Deadline        time.Time // zero for none
	Prometheus      string
	TaskPapers      int // for workers; 0 leaves it to the model

	// Helper is a command that calls Serve. If the last run was killed, the model runs there.
	Helper []string

	wrap func(predictFunc) predictFunc // tests make the model fail with it
}

type optionsKey struct{}

// WithOptions passes options that the public job does not have, as run.WithOptions does for prep.
func WithOptions(ctx context.Context, o Options) context.Context {
	return context.WithValue(ctx, optionsKey{}, o)
}

// OptionsIn returns what WithOptions was given.
func OptionsIn(ctx context.Context) (o Options, found bool) {
	o, found = ctx.Value(optionsKey{}).(Options)
	return o, found
}

// check finds the mistakes that need no file to see, and adds Keep to the field map.
func (o *Options) check() (err error) {
	if o.Language, err = stages.ParseLanguage(o.Language); err != nil {
		return err
	}
	o.ChosenLanguage = o.Language
	if _, err := score.ParseProtocol(string(o.Protocol)); err != nil {
		return err
	}
	if err := o.Options.Keep(o.Keep); err != nil {
		return err
	}
	return o.options().Validate()
}

// reading is a digest of the user's settings that decide which papers a file gives, and their texts.
func (o *Options) reading() string {
	fields := map[string]string{}
	maps.Copy(fields, o.Fields)
	for _, argument := range o.Keep {
		name, _, _ := sources.Keep(argument)
		delete(fields, name)
	}
	return store.Fingerprint([]any{fields, o.Encoding, o.RecordList, o.screening(), run.StepNames(o.Steps)})[:12]
}

// manifestSettings are those of a run with the model of this name.
func (o *Options) manifestSettings(model string) map[string]any {
	settings := o.settings(model)
	maps.Copy(settings, map[string]any{
		"language": o.Language, "limit": o.Limit, "field": o.Fields, "keep-title-only": o.KeepTitleOnly, "keep-boilerplate": o.KeepBoilerplate,
	})
	if len(o.Steps) > 0 {
		settings["steps"] = run.StepNames(o.Steps)
	}
	return settings
}
