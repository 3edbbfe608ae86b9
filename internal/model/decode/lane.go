package decode

import (
	"context"

	"paperpipe/internal/model/ort"
)

// lane decodes one batch at a time. Row i of every buffer belongs to rows[i].
type lane struct {
	*Decoder
	rows []*row

	chooser     *chooser
	memory      *ort.Memory // holds the caches
	self, cross *cache      // a masked model uses only cross
	last        *cache      // the cross entries of each row's last source token
	encoded     []float32   // the encoder's output, on its way into cross
}

// allocate makes the buffers on first use, so that an idle lane costs nothing.
func (l *lane) allocate() (err error) {
	if l.memory != nil {
		return nil
	}
	selfTokens := l.maxRows * l.rules.MaxTokens
	if l.net.Masked {
		selfTokens = 0
	}
	crossTokens := max(l.net.Positions, min(l.cacheTokens, l.maxRows*l.net.Positions))
	if l.memory, err = ort.Allocate((selfTokens + crossTokens + l.maxRows) * l.net.Parts * l.net.Width()); err != nil {
		return err
	}
	l.self = newCache(l.memory, l.net.Shape, selfTokens, l.rules.MaxTokens)
	l.cross = newCache(l.memory, l.net.Shape, crossTokens, l.net.Positions)
	l.last = newCache(l.memory, l.net.Shape, l.maxRows, 1)
	l.chooser = newChooser(&l.rules, l.net.Vocab)
	return nil
}

// decode takes documents from a closed queue until none is left.
func (l *lane) decode(ctx context.Context, queue <-chan *row) error {
	if err := l.allocate(); err != nil {
		return err
	}
	l.rows = nil // a failed call may have left some
	for {
		if err := l.refill(ctx, queue); err != nil {
			return err
		}
		if len(l.rows) == 0 {
			return nil
		}
		if err := l.step(ctx); err != nil {
			return err
		}
	}
}

// refill gives finished rows to waiting documents, closes the gaps that
// remain, and adds rows while there is room. Documents come longest first, so
// each fits the capacity that the earlier ones set.
func (l *lane) refill(ctx context.Context, queue <-chan *row) error {
	for i := len(l.rows) - 1; i >= 0; i-- {
		if !l.rows[i].done {
			continue
		}
		if next, ok := <-queue; !ok {
			l.remove(i)
		} else if err := l.admit(ctx, i, next); err != nil {
			return err
		}
	}
	if len(l.rows) > 0 && len(queue) > 0 {
		l.makeRoom()
	}
	for len(l.rows) == 0 || len(l.rows) < l.rowsAt(l.cross.capacity) {
		next, ok := <-queue
		if !ok {
			break
		}
		if len(l.rows) == 0 {
			l.cross.capacity = l.needs(next)
		}
		l.rows = append(l.rows, nil)
		if err := l.admit(ctx, len(l.rows)-1, next); err != nil {
			return err
		}
	}
	return nil
}

// rowsAt returns how many rows fit when each has room for that many source tokens.
func (l *lane) rowsAt(capacity int) int { return min(l.maxRows, l.cacheTokens/capacity) }

// makeRoom shortens the rows once the long documents are gone, if that gains enough rows to pay for the copy.
func (l *lane) makeRoom() {
	longest := 0
	for _, r := range l.rows {
		longest = max(longest, l.needs(r))
	}
	now, then := l.rowsAt(l.cross.capacity), l.rowsAt(longest)
	if then > now && then >= min(now+now/4, l.maxRows) {
		l.cross.shrink(longest, len(l.rows))
	}
}

// remove drops row i, and moves the last row into its place.
func (l *lane) remove(i int) {
	end := len(l.rows) - 1
	if i < end {
		r := l.rows[end]
		if !l.net.Masked {
			l.self.move(i, end, len(r.tokens)-1)
			l.last.move(i, end, 1)
		}
		l.cross.move(i, end, l.needs(r))
		l.rows[i] = r
	}
	l.rows = l.rows[:end]
}

// admit encodes a document into row i.
func (l *lane) admit(ctx context.Context, i int, r *row) error {
	ids := make([]int64, len(r.source))
	for j, id := range r.source {
		ids[j] = int64(id)
	}
	width := l.net.Width()
	size := len(ids) * width
	l.encoded = resized(l.encoded, l.net.Parts*size)
	outputs := make([]ort.Tensor, l.net.Parts)
	for part := range outputs {
		outputs[part] = ort.View(l.encoded[part*size:], len(ids), width)
	}
	if err := l.encoder.Run(ctx, []ort.Tensor{ort.View(ids, len(ids))}, outputs); err != nil {
		return err
	}
	for part := range outputs {
		entries := l.encoded[part*size:][:size]
		l.cross.store(part, i, entries)
		l.last.store(part, i, entries[size-width:])
	}
	l.rows[i] = r
	return nil
}

// step adds a token to every row.
func (l *lane) step(ctx context.Context) error {
	inputs, outputs := l.tensors()
	if err := l.decoder.Run(ctx, inputs, outputs); err != nil {
		return err
	}
	return l.chooser.advance(l.rows)
}
