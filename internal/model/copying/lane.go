package copying

import (
	"context"
	"math"
	"slices"

	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/words"
)

// lane decodes one batch at a time, in the tensors that network.Copier describes.
type lane struct {
	*Decoder
	papers   []*paper // paper i has place i in the memory and the padding
	length   int      // of the batch's longest source
	position int

	memory       [][]float32 // by part
	padding      []float32
	states, next [][]float32
	stateRows    int

	encoded, generated, attention, gates, scores []float32
}

// sized returns a buffer of n floats, in the old one's memory if that will do.
func sized(buffer []float32, n int) []float32 { return slices.Grow(buffer[:0], n)[:n] }

// run decodes a batch whose first paper is its longest.
func (l *lane) run(ctx context.Context, batch []*paper) error {
	l.papers, l.length, l.position, l.stateRows = batch, len(batch[0].source), 0, len(batch)
	if l.memory == nil {
		l.memory, l.states, l.next = make([][]float32, l.net.Parts), make([][]float32, l.net.States), make([][]float32, l.net.States)
	}
	l.padding = sized(l.padding, len(batch)*l.length)
	for i := range l.memory {
		l.memory[i] = sized(l.memory[i], len(batch)*l.length*l.net.Width)
	}
	for i := range l.states {
		l.states[i] = sized(l.states[i], len(batch)*l.net.Width)
		clear(l.states[i])
	}
	for place := range batch {
		if err := l.admit(ctx, place); err != nil {
			return err
		}
	}
	for ; len(l.papers) > 0; l.position++ {
		if err := l.step(ctx); err != nil {
			return err
		}
		l.dropFinished()
	}
	return nil
}

// admit encodes the paper at a place.
func (l *lane) admit(ctx context.Context, place int) error {
	p, net := l.papers[place], l.net
	ids := make([]int64, len(p.source))
	for i, id := range p.source {
		ids[i] = int64(words.Below(id, net.Vocab))
	}
	size := len(ids) * net.Width
	l.encoded = sized(l.encoded, net.Parts*size)
	var outputs []ort.Tensor
	for part := range slices.Chunk(l.encoded, size) {
		outputs = append(outputs, ort.View(part, net.Heads, len(ids), net.HeadSize))
	}
	if net.Recurrent() {
		for _, state := range l.states {
			outputs = append(outputs, ort.View(state[place*net.Width:], 1, net.Width))
		}
	}
	if err := l.encoder.Run(ctx, []ort.Tensor{ort.View(ids, len(ids))}, outputs); err != nil {
		return err
	}
	from, used, room := l.encoded, len(ids)*net.HeadSize, l.length*net.HeadSize
	for _, part := range l.memory {
		for head := range slices.Chunk(part[place*net.Heads*room:][:net.Heads*room], room) {
			clear(head[copy(head, from[:used]):])
			from = from[used:]
		}
	}
	padding := l.padding[place*l.length:][:l.length]
	clear(padding)
	for i := len(ids); i < l.length; i++ {
		padding[i] = float32(math.Inf(-1))
	}
	p.live = nil
	for code := range p.rows {
		p.rows[code] = row{code: code, parent: place, token: words.Start}
		p.live = append(p.live, &p.rows[code])
	}
	return nil
}

// dropFinished gives the place of each paper that has no row left to the last one.
func (l *lane) dropFinished() {
	move := func(buffer []float32, to, from, size int) { copy(buffer[to*size:], buffer[from*size:][:size]) }
	for place := len(l.papers) - 1; place >= 0; place-- {
		p := l.papers[place]
		if p.live = slices.DeleteFunc(p.live, func(r *row) bool { return r.done }); len(p.live) > 0 {
			continue
		}
		last := len(l.papers) - 1
		for _, part := range l.memory {
			move(part, place, last, l.length*l.net.Width)
		}
		move(l.padding, place, last, l.length)
		l.papers[place], l.papers = l.papers[last], l.papers[:last]
	}
}

// step adds a token to every row.
func (l *lane) step(ctx context.Context) error {
	inputs, rows := l.inputs()
	vocab := l.net.Vocab
	l.generated, l.attention, l.gates = sized(l.generated, rows*vocab), sized(l.attention, rows*l.length), sized(l.gates, rows)
	outputs := []ort.Tensor{ort.View(l.generated, rows, vocab), ort.View(l.attention, rows, l.length), ort.View(l.gates, rows, 1)}
	for i := range l.next {
		outputs = append(outputs, l.state(&l.next[i], rows, l.position+1))
	}
	if err := l.decoder.Run(ctx, inputs, outputs); err != nil {
		return err
	}
	l.states, l.next, l.stateRows = l.next, l.states, rows
	i := 0
	for _, p := range l.papers {
		for _, r := range p.live {
			c := choice{source: p.source, attention: l.attention[i*l.length:], scores: sized(l.scores, vocab+len(p.source))}
			if l.scores = c.scores; !c.mix(l.generated[i*vocab:][:vocab], l.gates[i]) {
				return ort.ErrNotNumbers
			}
			r.advance(&l.net.Config, c)
			if !r.done && l.position+1 == l.maxTokens {
				r.done, r.truncated = true, true
			}
			r.parent, i = i, i+1
		}
	}
	return nil
}

func (l *lane) inputs() (inputs []ort.Tensor, rows int) {
	widest := 0
	for _, p := range l.papers {
		widest = max(widest, len(p.live))
	}
	var tokens, codes, parents, cells []int64
	grid := make([]int64, len(l.papers)*widest)
	for place, p := range l.papers {
		for i, r := range p.live {
			grid[place*widest+i], cells = int64(len(tokens)), append(cells, int64(place*widest+i))
			tokens, codes, parents = append(tokens, int64(r.token)), append(codes, int64(r.code)), append(parents, int64(r.parent))
		}
	}
	rows, papers := len(tokens), len(l.papers)
	inputs = []ort.Tensor{
		ort.View(tokens, rows), ort.View([]int64{int64(l.position)}, 1), ort.View(codes, rows), ort.View(parents, rows),
		ort.View(grid, papers, widest), ort.View(cells, rows), ort.View(l.padding, papers, 1, 1, l.length),
	}
	for _, part := range l.memory {
		inputs = append(inputs, ort.View(part, papers, l.net.Heads, l.length, l.net.HeadSize))
	}
	for i := range l.states {
		inputs = append(inputs, l.state(&l.states[i], l.stateRows, l.position))
	}
	return inputs, rows
}

// state sizes a buffer for the states of rows that have read that many tokens.
func (l *lane) state(buffer *[]float32, rows, tokens int) ort.Tensor {
	if l.net.Recurrent() {
		*buffer = sized(*buffer, rows*l.net.Width)
		return ort.View(*buffer, rows, l.net.Width)
	}
	*buffer = sized(*buffer, rows*(1+tokens)*l.net.Width)
	return ort.View(*buffer, rows, l.net.Heads, 1+tokens, l.net.HeadSize)
}
