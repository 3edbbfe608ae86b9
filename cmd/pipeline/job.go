package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report"
)

const maxWorkers = 4096

// machine holds the flags of any process that does a job's work.
type machine struct {
	cmd    *cobra.Command
	o      *run.Options
	config string
	quiet  bool
}

func machineFlags(cmd *cobra.Command, o *run.Options) *machine {
	m, flags := &machine{cmd: cmd, o: o}, cmd.Flags()
	flags.SortFlags = false
	define(cmd, "workers", "N", "", "cores to use (default: all)", count(1, maxWorkers, into(&o.Workers)))
	define(cmd, "memory", "SIZE", "4GB", "memory budget, not counting a neural model", memorySize(&o.Memory))
	flags.StringVar(&m.config, "config", "", "YAML `FILE` with flags' names as keys; flags win")
	flags.BoolVar(&m.quiet, "quiet", false, "log only warnings and errors")
	logFormatFlag(cmd)
	return m
}

// apply reads the config file, and sets the process up as the flags say.
func (m *machine) apply() error {
	if m.config != "" {
		if err := applyConfig(m.cmd.Flags(), m.config); err != nil {
			return run.UsageError{Err: err}
		}
	}
	o := m.o
	if o.Workers == 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	runtime.GOMAXPROCS(min(o.Workers, runtime.GOMAXPROCS(0)))
	o.Stdin, o.Console = m.cmd.InOrStdin(), newConsole(m.cmd, m.quiet)
	watchServers(m.cmd.Context(), o.Console)
	return nil
}

// bucketJobs are those that write only through the store, and so can write to a bucket.
var bucketJobs = []string{"prep", "examples", "keyphrase", "eval"}

// jobCommand completes the command of a job. It adds the flags that every job
// has and the config file, checks the required flags, and reports the result.
func jobCommand(cmd *cobra.Command, o *run.Options, required []string, start func(context.Context) (*report.Result, error)) *cobra.Command {
	var profile string
	flags, machine, takesBuckets := cmd.Flags(), machineFlags(cmd, o), slices.Contains(bucketJobs, cmd.Name())
	define(cmd, "limit", "N", "", "read only the first N records", count(0, math.MaxInt64, into(&o.Limit)))
	define(cmd, "seed", "N", "", "seed of every random choice (default 0)", func(text string) (err error) {
		if o.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("must be a whole number, 0 or more")
		}
		return nil
	})
	if takesBuckets {
		define(cmd, "lease", "TIME", "1m", "how long a run or a worker that falls silent keeps its bucket or its task", timeSpan(time.Second, &o.Lease))
	}
	flags.StringVar(&profile, "profile", "", "write a CPU profile for go tool pprof to this new `FILE`")

	cmd.Args = noArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := machine.apply(); err != nil {
			return err
		}
		for _, name := range required {
			if f := flags.Lookup(name); !f.Changed || f.Value.String() == "" {
				return run.Usagef("--%s is required", name)
			}
		}
		if vfs.IsURL(o.Output) && !takesBuckets {
			return run.Usagef("--output must be a folder: %s does not write to buckets", cmd.Name())
		}
		if vfs.IsURL(o.Output) && !strings.HasPrefix(o.Output, "s3://") {
			return run.Usagef("--output must be a folder or an s3:// URL")
		}
		if profile != "" {
			stop, err := startProfile(profile)
			if err != nil {
				return run.Usagef("--profile: %w", err)
			}
			defer stop()
		}
		result, err := start(cmd.Context())
		if err != nil {
			return err
		}
		if err := result.Summary(cmd.OutOrStdout()); err != nil {
			return err
		}
		if len(result.Problems) > 0 {
			return fmt.Errorf("%w: %s", errPartial, progress.Printable(result.Problems[0]))
		}
		return nil
	}
	return cmd
}

func startProfile(path string) (stop func(), err error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return func() { pprof.StopCPUProfile(); _ = f.Close() }, pprof.StartCPUProfile(f)
}

func inputFlags(cmd *cobra.Command, o *run.Options) {
	cmd.Flags().StringArrayVar(&o.Inputs, "input", nil, "`PATH` of a file or folder, a glob, or - for standard input (repeatable)")
	outputFlag(cmd, o, "folder to write to; running again resumes")
	fieldFlag(cmd, &o.Fields)
	readingFlags(cmd, &o.Encoding, &o.RecordList)
}

func outputFlag(cmd *cobra.Command, o *run.Options, usage string) {
	cmd.Flags().StringVar(&o.Output, "output", "", "`DIR`: the "+usage)
	_ = cmd.MarkFlagDirname("output")
}
