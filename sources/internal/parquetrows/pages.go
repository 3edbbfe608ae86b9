package parquetrows

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	maxPage       = 512 << 20 // bytes, inflated; DuckDB writes up to 100 MB, most others 1 MB
	maxPageValues = 32 << 20
)

// checkPages walks the page headers of a column chunk, because the library
// allocates whatever a header claims before it finds the claim to be false.
func checkPages(file io.ReaderAt, size int64, chunk *format.ColumnMetaData) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	end := at + chunk.TotalCompressedSize
	if at < 0 || end < at || end > size {
		return errors.New("a column lies outside the file")
	}
	buffer := bufio.NewReaderSize(nil, 256)
	for at < end {
		section := io.NewSectionReader(file, at, end-at)
		buffer.Reset(section)
		var h format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffer)).Decode(&h); err != nil {
			return err
		}
		read, _ := section.Seek(0, io.SeekCurrent)
		at += read - int64(buffer.Buffered()) + int64(h.CompressedPageSize)
		values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
		switch {
		case h.CompressedPageSize < 0 || at > end:
			return errors.New("a page lies outside its column")
		case h.UncompressedPageSize > maxPage || values > maxPageValues:
			return fmt.Errorf("a page is past the limit of %d MiB or %d values", maxPage>>20, maxPageValues)
		}
	}
	return nil
}
