package corpus

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/paper"
)

// The fields of study that a shard counts apart, and those that the metrics list.
const (
	countedFields = 500
	listedFields  = 50

	noField     = "(none given)"
	otherFields = "(all others)"
)

// outcomes counts records by their first field of study.
type outcomes map[string]*metrics.Records

func (o outcomes) of(field string, most int) *metrics.Records {
	n := o[field]
	if n == nil && len(o) >= most && field != otherFields && field != noField {
		return o.of(otherFields, most)
	} else if n == nil {
		n = &metrics.Records{Rejected: map[string]int64{}}
		o[strings.Clone(field)] = n
	}
	return n
}

func (o outcomes) keep(papers []paper.Paper) {
	for i := range papers {
		field := noField
		if len(papers[i].Fields) > 0 {
			field = papers[i].Fields[0]
		}
		n := o.of(field, countedFields)
		n.Read, n.Kept = n.Read+1, n.Kept+1
	}
}

func (o outcomes) reject(r *paper.Reject) {
	n := o.of(cmp.Or(r.FieldOfStudy, noField), countedFields)
	n.Read++
	n.Rejected[strings.Clone(r.Reason)]++
}

// funnel adds up what the shards have counted.
type funnel struct {
	byInput []metrics.Share
	byField outcomes
}

func newFunnel(inputs []run.Scanned) *funnel {
	f := &funnel{byField: outcomes{}}
	for _, in := range inputs {
		f.byInput = append(f.byInput, metrics.Share{Name: in.Name, Records: metrics.Records{Read: in.Records, Kept: in.Records, Rejected: map[string]int64{}}})
	}
	return f
}

func (f *funnel) add(input int, counted outcomes) {
	for field, n := range counted {
		f.byField.of(field, math.MaxInt).Add(*n)
		if rejected := n.TotalRejected(); rejected > 0 {
			f.byInput[input].Kept -= rejected
			f.byInput[input].Reject(n.Rejected)
		}
	}
}

// fields lists the commonest, and the rest as one.
func (f *funnel) fields() (shares []metrics.Share) {
	ranked := func(o outcomes) []string {
		return slices.SortedFunc(maps.Keys(o), func(a, b string) int { return cmp.Or(cmp.Compare(o[b].Read, o[a].Read), cmp.Compare(a, b)) })
	}
	listed := outcomes{}
	for _, field := range ranked(f.byField) {
		listed.of(field, listedFields).Add(*f.byField[field])
	}
	for _, field := range ranked(listed) {
		shares = append(shares, metrics.Share{Name: field, Records: *listed[field]})
	}
	return shares
}

// warn says what the input that is new to the corpus did to it. Old input would hide a bad file.
func (f *funnel) warn(r *run.Run, inputs []run.Scanned) {
	before, old := r.Store.Manifest().Inputs, map[string]bool{}
	for _, in := range before {
		old[in.SHA256] = true
	}
	n := metrics.Records{Rejected: map[string]int64{}}
	for i, in := range inputs {
		if !old[in.SHA256] {
			n.Add(f.byInput[i].Records)
		}
	}
	if len(before) > 0 && (n.Read > 0 || len(before) != len(inputs)) {
		r.Log.Warn("the input differs from the last run's: documents may move between splits, " +
			"and the vocabulary may change unless --tokenizer fixes it")
	}
	if n.Read == 0 { // with nothing new, it answers for all
		n.Add(r.Metrics.Records)
	}
	for _, reason := range []string{reasonMerged, reasonReplaced} { // these updates and outdated texts are no loss
		n.Read -= n.Rejected[reason]
		delete(n.Rejected, reason)
	}
	r.WarnIfMostlyRejected(n)
}
