package table

import (
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

var tokensSchema = arrow.NewSchema(
	[]arrow.Field{
		{Name: "id", Type: arrow.BinaryTypes.String},
		{Name: "ids", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)},
	},
	new(arrow.NewMetadata([]string{versionKey}, []string{strconv.Itoa(Version)})),
)

// TokensWriter writes a token shard. Close writes the footer, and does not close
// the underlying writer.
type TokensWriter interface {
	Write(rows []Tokens) error
	Close() error
}

// NewTokensWriter starts a Parquet file, or an Arrow IPC file. The latter is not
// compressed, so that readers can map it into memory.
func NewTokensWriter(w io.Writer, asArrow bool) (TokensWriter, error) {
	if !asArrow {
		return NewWriter[Tokens](w), nil
	}
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(tokensSchema))
	return &arrowWriter{file, array.NewRecordBuilder(memory.DefaultAllocator, tokensSchema)}, err
}

type arrowWriter struct {
	file    *ipc.FileWriter
	builder *array.RecordBuilder
}

// Write adds rows as one record batch.
func (w *arrowWriter) Write(rows []Tokens) error {
	if len(rows) == 0 {
		return nil
	}
	ids := w.builder.Field(0).(*array.StringBuilder)
	lists := w.builder.Field(1).(*array.ListBuilder)
	values := lists.ValueBuilder().(*array.Int32Builder)
	for _, row := range rows {
		ids.Append(row.ID)
		lists.Append(true)
		values.AppendValues(row.IDs, nil)
	}
	batch := w.builder.NewRecordBatch()
	defer batch.Release()
	return w.file.Write(batch)
}

func (w *arrowWriter) Close() error {
	w.builder.Release()
	return w.file.Close()
}
