package decode

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
)

// Sizes for a GPU, in tokens for each row of the batch.
const (
	residentRowTokens = 512 // of the cross cache; longer documents get fewer rows
	encodedRowTokens  = 64  // that are encoded at once, padding included
)

// resident decodes with resident graphs, on caches that stay in the device's
// memory. Rows never move: one that is done idles until enough are free to be
// worth a run of the encoder.
type resident struct {
	*Decoder
	chooser     *chooser
	zeros       *ort.Session  // owns the buffers
	self, cross []*ort.Buffer // by part; a masked model has only cross
	capacity    int           // of a row in cross
	rows        []*row        // up to the last that is not done
}

// decode works through the rows, which are sorted. When memory runs out it
// halves the batch for good, and starts again on those that are not done.
func (d *resident) decode(ctx context.Context, rows []*row) error {
	for {
		err := d.attempt(ctx, rows)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return errors.Join(err, d.free())
		}
		// Each session keeps the memory that it has had, and the caches may no longer be finite.
		if err := errors.Join(d.free(), d.unload()); err != nil {
			return err
		}
		if !errors.Is(err, ort.ErrOutOfMemory) {
			return err
		}
		if d.maxRows == 1 {
			return fmt.Errorf("even one paper at a time is too much; free the GPU, or use a smaller model: %w", err)
		}
		d.maxRows /= 2
		d.log.Warn("out of memory, so the batch is halved", "batch", d.maxRows)
		rows = slices.DeleteFunc(rows, func(r *row) bool { return r.done })
		for _, r := range rows {
			r.tokens, *r.result = r.tokens[:1], Result{}
		}
	}
}

func (d *resident) attempt(ctx context.Context, waiting []*row) (err error) {
	if err := d.allocate(ctx); err != nil {
		return err
	}
	for d.rows = nil; len(waiting)+len(d.rows) > 0; {
		if waiting, err = d.refill(ctx, waiting); err != nil {
			return err
		}
		if err := d.step(ctx); err != nil {
			return err
		}
		for len(d.rows) > 0 && d.rows[len(d.rows)-1].done {
			d.rows = d.rows[:len(d.rows)-1]
		}
	}
	return nil
}

func (d *resident) crossTokens() int {
	return max(d.net.Positions, d.maxRows*min(residentRowTokens, d.net.Positions))
}

// allocate loads the graphs and makes the caches, unless they are there.
func (d *resident) allocate(ctx context.Context) (err error) {
	if d.zeros != nil {
		return nil
	}
	if d.encoder == nil {
		if err := d.load(); err != nil {
			return err
		}
	}
	if d.zeros, err = ort.NewSessionOn(d.device, network.Zeros(d.net.Float()), d.net.Folder, 0); err != nil {
		return err
	}
	add := func(cache *[]*ort.Buffer, tokens int) error {
		n := tokens * d.net.Width()
		buffer, err := d.zeros.NewBuffer(d.net.Float(), n)
		if err != nil {
			return err
		}
		*cache = append(*cache, buffer)
		return d.zeros.Run(ctx, []ort.Tensor{ort.View([]int64{int64(n)}, 1)}, []ort.Tensor{buffer.View(n)})
	}
	for i := 0; i < d.net.Parts && err == nil; i++ {
		if err = add(&d.cross, d.crossTokens()); err == nil && !d.net.Masked {
			err = add(&d.self, d.maxRows*d.rules.MaxTokens)
		}
	}
	return err
}

func (d *resident) free() error {
	for _, buffer := range slices.Concat(d.self, d.cross) {
		buffer.Free()
	}
	zeros := d.zeros
	if d.zeros, d.self, d.cross = nil, nil, nil; zeros == nil {
		return nil
	}
	return zeros.Close()
}

func (d *resident) run(ctx context.Context, s *ort.Session, inputs, outputs []ort.Tensor) error {
	if d.fault != nil {
		if err := d.fault(len(d.rows)); err != nil {
			return err
		}
	}
	return s.Run(ctx, inputs, outputs)
}

// refill gives free rows to the first of the waiting documents, and returns the others.
func (d *resident) refill(ctx context.Context, waiting []*row) ([]*row, error) {
	if len(waiting) == 0 {
		return nil, nil
	}
	if len(d.rows) == 0 {
		d.capacity = d.needs(waiting[0])
	}
	var free []int
	room := min(d.maxRows, d.crossTokens()/d.capacity)
	for i := range room {
		if i >= len(d.rows) || d.rows[i].done {
			free = append(free, i)
		}
	}
	if len(free) < min(len(waiting), room/8) {
		return waiting, nil
	}
	for len(free) > 0 && len(waiting) > 0 {
		n := min(len(free), len(waiting), max(1, d.maxRows*encodedRowTokens/len(waiting[0].source)))
		if err := d.admit(ctx, free[:n], waiting[:n]); err != nil {
			return nil, err
		}
		free, waiting = free[n:], waiting[n:]
	}
	return waiting, nil
}

// admit encodes some documents, the first of which is the longest, into the given rows.
func (d *resident) admit(ctx context.Context, free []int, rows []*row) error {
	n, length := len(rows), len(rows[0].source)
	ids, lengths := make([]int64, n*length), make([]int32, n)
	places := make([]int64, 0, len(ids)*d.net.Heads*3)
	for i, r := range rows {
		for j, id := range r.source {
			ids[i*length+j] = int64(id)
		}
		for j := range length {
			places = d.appendPlaces(places, free[i], j)
		}
		lengths[i] = int32(len(r.source))
		if free[i] == len(d.rows) {
			d.rows = append(d.rows, nil)
		}
		d.rows[free[i]] = r
	}
	var parts []ort.Tensor
	for _, part := range d.cross {
		parts = append(parts, d.view(part, d.capacity))
	}
	inputs := []ort.Tensor{ort.View(ids, n, length), ort.View(lengths, n), ort.View(places, len(ids), d.net.Heads, 3)}
	return d.run(ctx, d.encoder, append(inputs, parts...), parts)
}

func (d *resident) appendPlaces(places []int64, row, position int) []int64 {
	for head := range d.net.Heads {
		places = append(places, int64(row), int64(head), int64(position))
	}
	return places
}

func (d *resident) view(part *ort.Buffer, capacity int) ort.Tensor {
	return part.View(len(d.rows), d.net.Heads, capacity, d.net.HeadSize)
}

// step adds a token to every row that is not done.
func (d *resident) step(ctx context.Context) error {
	n := len(d.rows)
	tokens, positions := d.latest(d.rows)
	var places []int64
	for i, position := range positions {
		places = d.appendPlaces(places, i%n, int(position))
	}
	inputs := []ort.Tensor{
		ort.View(tokens, len(tokens)), ort.View(positions, len(tokens)),
		ort.View([]int32{int32(d.rules.MaxTokens)}, 1), ort.View(places, len(tokens), d.net.Heads, 3),
	}
	if !d.net.Masked {
		inputs = append(inputs, ort.View(sourceEnds(d.rows), n))
	}
	watched, outputs := d.chooser.tensors(d.rows)
	for part := range d.cross {
		if cross := d.view(d.cross[part], d.capacity); d.net.Masked {
			inputs, outputs = append(inputs, cross), append(outputs, cross, cross)
		} else {
			self := d.view(d.self[part], d.rules.MaxTokens)
			inputs, outputs = append(inputs, self, cross), append(outputs, self)
		}
	}
	if err := d.run(ctx, d.decoder, append(inputs, watched), outputs); err != nil {
		return err
	}
	return d.chooser.advance(d.rows)
}
