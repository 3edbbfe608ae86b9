// Package jobs runs the jobs of the pipeline command from Go, with steps of your own in them.
//
// A job writes the same folder as its command and resumes in the same way. An
// option that is left at its zero value has the command's default.
package jobs

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"runtime"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/sinks/report"
)

// Options are the settings that all jobs have; see the flags of the same names.
type Options struct {
	MoreInputs []string          // read after the job's Input, as if --input were repeated
	Fields     map[string]string // --field: a path for each field's name
	Encoding   string
	Records    string
	Limit      int64
	MinRecords int64
	Seed       uint64
	Workers    int
	Memory     int64     // in bytes
	Log        io.Writer // takes progress and warnings; if nil, warnings go to standard error
}

// Summary is a finished run. Its Records count what was read, kept, skipped and
// rejected, and its Problems are what would give the command exit code 3.
type Summary = report.Result

const defaultMemory = 4e9

// resolve fills in the defaults, unless the command has parsed these options already.
func (o Options) resolve(ctx context.Context, input, output string) run.Options {
	if parsed, found := run.OptionsIn(ctx); found {
		return parsed
	}
	inputs := o.MoreInputs
	if input != "" {
		inputs = append([]string{input}, inputs...)
	}
	fields := map[string]string{}
	maps.Copy(fields, o.Fields)
	return run.Options{
		Inputs: inputs, Output: output, Fields: fields, Encoding: o.Encoding, RecordList: o.Records,
		Limit: max(o.Limit, 0), MinRecords: o.MinRecords, Seed: o.Seed,
		Workers: cmp.Or(max(o.Workers, 0), runtime.GOMAXPROCS(0)), Memory: cmp.Or(max(o.Memory, 0), defaultMemory),
		Stdin: os.Stdin, Console: progress.New(cmp.Or(o.Log, io.Writer(os.Stderr)), o.Log == nil),
	}
}
