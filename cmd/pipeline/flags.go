package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"paperpipe/internal/score"
	"paperpipe/sources"
	"paperpipe/stages"
)

// value is a flag that is checked as it is set, so that a config file's
// mistakes are found by the same code as the command line's.
type value struct {
	text string
	kind string
	set  func(string) error
}

func (v *value) String() string { return v.text }
func (v *value) Type() string   { return v.kind }

func (v *value) Set(text string) error {
	v.text = text
	return v.set(text)
}

// define adds a flag. An empty initial value leaves its target as it is.
func define(cmd *cobra.Command, name, kind, initial, usage string, set func(string) error) {
	v := &value{kind: kind, set: set}
	if initial != "" {
		if err := v.Set(initial); err != nil {
			panic(err)
		}
	}
	cmd.Flags().Var(v, name, usage)
}

// choiceFlag takes one of some words; the first is the default.
func choiceFlag[T ~string](cmd *cobra.Command, target *T, name, usage string, choices ...string) {
	define(cmd, name, strings.Join(choices, "|"), choices[0], usage, func(text string) error {
		if text = strings.ToLower(text); !slices.Contains(choices, text) {
			return fmt.Errorf("must be one of %s", strings.Join(choices, ", "))
		}
		*target = T(text)
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// count parses a whole number in a range and passes it on.
func count[T ~int | ~int64](least, most T, store func(T)) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		store(T(n))
		return nil
	}
}

// share parses a number from 0 to 1 and passes it on.
func share(store func(float64)) func(string) error {
	return func(text string) error {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || x < 0 || x > 1 {
			return errors.New("must be a number from 0 to 1")
		}
		store(x)
		return nil
	}
}

func into[T any](target *T) func(T) { return func(v T) { *target = v } }

// optional is into for a setting whose absence means something.
func optional[T any](target **T) func(T) { return func(v T) { *target = &v } }

const leastMemory = 32 * humanize.MByte

func memorySize(target *int64) func(string) error {
	return func(text string) error {
		n, err := humanize.ParseBytes(text)
		if err != nil || n < leastMemory || n > math.MaxInt64 || strings.Contains(text, ",") {
			return fmt.Errorf("must be a size such as 512MB or 1.5GB, and at least %s", humanize.Bytes(leastMemory))
		}
		*target = int64(n)
		return nil
	}
}

func fieldFlag(cmd *cobra.Command, fields *map[string]string) {
	*fields = map[string]string{}
	define(cmd, "field", "NAME=PATH", "", "read a field from a dotted path, such as abstract=meta.summary (repeatable)", func(text string) error {
		name, path, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("must be NAME=PATH")
		}
		if strings.HasPrefix(name, sources.ExtraPrefix) {
			return errors.New("extra values are chosen with --keep")
		}
		(*fields)[name] = path
		return sources.Options{Fields: *fields}.Validate()
	})
}

func blockFlags(cmd *cobra.Command, block, unblock *[]string) {
	cmd.Flags().StringArrayVar(block, "block", nil, "keep the ids in this `FILE`, one a line, out of the output, in later runs too")
	cmd.Flags().StringArrayVar(unblock, "unblock", nil, "take the ids in this `FILE` off the block list")
}

func languageFlag(cmd *cobra.Command, target *string) {
	define(cmd, "language", "CODE|any", "en", "keep papers in this language, as an ISO 639 code", func(text string) (err error) {
		*target, err = stages.ParseLanguage(text)
		return err
	})
}

func decontaminateFlag(cmd *cobra.Command, target *[]string) {
	cmd.Flags().StringArrayVar(target, "decontaminate", nil, "remove papers that match the test set at this `PATH` (repeatable)")
}

func protocolFlag(cmd *cobra.Command, target *score.Protocol) {
	choiceFlag(cmd, target, "protocol", "score as the paper's script does, or without its accidents", string(score.Paper), string(score.Strict))
}

func runtimeFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "onnxruntime", "", "use the ONNX Runtime library at this `PATH` (or set PIPELINE_ONNXRUNTIME)")
}

// deadlineFlag takes a length of time from now, the next time that the local clock shows HH:MM, or a moment.
func deadlineFlag(cmd *cobra.Command, target *time.Time) {
	define(cmd, "deadline", "WHEN", "", "stop, commit and exit with 3 after a time such as 6h, or at one such as 06:30", func(text string) (err error) {
		*target, err = parseDeadline(text, time.Now())
		return err
	})
}

func parseDeadline(text string, now time.Time) (time.Time, error) {
	if length, err := time.ParseDuration(text); err == nil && length > 0 {
		return now.Add(length), nil
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if !at.After(now) {
			at = at.AddDate(0, 0, 1)
		}
		return at, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	return time.Time{}, errors.New("must be a length of time such as 90m or 6h, a time of day such as 06:30, or an RFC 3339 time")
}
