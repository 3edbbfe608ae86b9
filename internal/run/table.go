package run

import (
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// WriteTable adds a Parquet file to a task, with the rows that fill passes to write.
func WriteTable[Row any](t *store.Task, path string, fill func(write func([]Row) error) error) error {
	file, err := t.Create(path)
	if err != nil {
		return err
	}
	w := table.NewWriter[Row](file)
	if err := fill(w.Write); err != nil {
		return err
	}
	file.Rows = w.Rows()
	return w.Close()
}
