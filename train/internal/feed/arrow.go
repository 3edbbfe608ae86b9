package feed

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Version numbers the stream's columns, and the batches that given shards and options make.
const Version = 1

func (f *Feed) schema() *arrow.Schema {
	fields := []arrow.Field{
		{Name: "step", Type: arrow.PrimitiveTypes.Int64},
		{Name: "part", Type: arrow.PrimitiveTypes.Int32},
		{Name: "last", Type: arrow.FixedWidthTypes.Boolean},
	}
	for _, t := range f.maker.batch.Tensors {
		fields = append(fields, arrow.Field{Name: t.Name, Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)})
	}
	return arrow.NewSchema(fields, new(arrow.MetadataFrom(map[string]string{
		"pipeline.format_version": strconv.Itoa(Version), "objective": string(f.Objective),
		"rows_per_epoch": fmt.Sprint(f.Rows()), "steps_per_epoch": fmt.Sprint(f.StepsPerEpoch()),
		"vocab_size": strconv.Itoa(f.marks.Size),
	})))
}

// Stream writes the steps from first up to end as an Arrow IPC stream, with a
// record batch for each micro-batch. Only a whole stream gets the closing mark.
func (f *Feed) Stream(ctx context.Context, w io.Writer, first, end int64) error {
	buffered, schema := bufio.NewWriterSize(w, 1<<16), f.schema()
	stream := ipc.NewWriter(buffered, ipc.WithSchema(schema))
	for step := first; step < end; step++ {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := f.Step(step, func(b *Batch) error { return write(stream, schema, b) }); err != nil {
			return err
		}
		if err := buffered.Flush(); err != nil {
			return err
		}
	}
	if err := stream.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// write wraps the tensors' own memory, so nothing is copied before it is sent.
func write(stream *ipc.Writer, schema *arrow.Schema, b *Batch) error {
	wrap := func(kind arrow.DataType, length int, content []byte, children ...arrow.ArrayData) arrow.ArrayData {
		return array.NewData(kind, length, []*memory.Buffer{nil, memory.NewBufferBytes(content)}, children, 0, 0)
	}
	last := byte(0)
	if b.Last {
		last = 0xff
	}
	data := []arrow.ArrayData{
		wrap(arrow.PrimitiveTypes.Int64, b.Rows, arrow.GetBytes(slices.Repeat([]int64{b.Step}, b.Rows))),
		wrap(arrow.PrimitiveTypes.Int32, b.Rows, arrow.GetBytes(slices.Repeat([]int32{int32(b.Part)}, b.Rows))),
		wrap(arrow.FixedWidthTypes.Boolean, b.Rows, slices.Repeat([]byte{last}, (b.Rows+7)/8)),
	}
	for _, t := range b.Tensors {
		offsets := make([]int32, b.Rows+1)
		for i := range offsets {
			offsets[i] = int32(i * t.Width)
		}
		values := wrap(arrow.PrimitiveTypes.Int32, len(t.Values), arrow.GetBytes(t.Values))
		data = append(data, wrap(schema.Field(len(data)).Type, b.Rows, arrow.GetBytes(offsets), values))
	}
	columns := make([]arrow.Array, len(data))
	for i, d := range data {
		columns[i] = array.MakeFromData(d)
	}
	return stream.Write(array.NewRecordBatch(schema, columns, int64(b.Rows)))
}

// eachArrowRow visits the ids of each document in one of prep's Arrow shards.
func eachArrowRow(ctx context.Context, path string, visit func(ids []int32) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	file, err := ipc.NewFileReader(f)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close()
	column := file.Schema().FieldIndices("ids")
	if len(column) != 1 || !arrow.TypeEqual(file.Schema().Field(column[0]).Type, arrow.ListOf(arrow.PrimitiveTypes.Int32)) {
		return fmt.Errorf("%s has no column ids that lists 32-bit numbers", path)
	}
	for i := 0; i < file.NumRecords() && ctx.Err() == nil; i++ {
		batch, err := file.RecordBatch(i)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		lists := batch.Column(column[0]).(*array.List)
		values := lists.ListValues().(*array.Int32).Int32Values()
		for row := range lists.Len() {
			from, to := lists.ValueOffsets(row)
			if err := visit(values[from:to]); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}
