package staged

import (
	"errors"
	"math/rand"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/quick"

	"paperpipe/paper"
)

// emptyToNil changes the lists of a record, where empty and nil are stored alike.
func emptyToNil(record reflect.Value) {
	for _, described := range reflect.VisibleFields(record.Type()) {
		switch field := record.FieldByIndex(described.Index); {
		case field.Kind() == reflect.Slice && field.Len() == 0:
			field.SetZero()
		case field.Kind() == reflect.Pointer && !field.IsNil():
			emptyToNil(field.Elem())
		}
	}
}

// roundTrip fills every field at random, so a field that a codec forgets fails it.
func roundTrip[T any](t *testing.T, codec Codec[T]) {
	rng := rand.New(rand.NewSource(1))
	records := make([]T, 50)
	for i := range records {
		value, _ := quick.Value(reflect.TypeFor[T](), rng)
		emptyToNil(value)
		records[i] = value.Interface().(T)
	}
	path := filepath.Join(t.TempDir(), "blocks")
	content := append(append(codec.Encode(records[:20]), codec.Encode(nil)...), codec.Encode(records[20:])...)
	read := func(content []byte) ([]T, error) {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return codec.ReadAll(t.Context(), path)
	}
	if got, err := read(content); err != nil || !reflect.DeepEqual(got, records) {
		t.Errorf("%T did not come back: %v", records, err)
	}
	if _, err := read(content[:len(content)-1]); !errors.Is(err, errDamaged) {
		t.Errorf("a cut-off file of %T gives %v", records, err)
	}
	for _, at := range []int{0, 1, 5, 9, len(content) / 4} {
		content[at]++
		if _, err := read(content); !errors.Is(err, errDamaged) {
			t.Errorf("a changed byte %d in %T gives %v", at, records, err)
		}
		content[at]--
	}
}

func TestRecordsComeBackAndDamageIsNoticed(t *testing.T) {
	roundTrip(t, Papers)
	roundTrip(t, Rejects)
	roundTrip(t, Keys)
	roundTrip(t, Rows)
	roundTrip(t, Records)
	roundTrip(t, Verdicts)
}

// The checksum would stop nearly every input, so this goes in below it.
func FuzzDecode(f *testing.F) {
	var c cursor
	Papers.fields(&c, &paper.Paper{ID: "1", Title: "T", Gold: []string{"a", ""}, News: true, Year: -1})
	f.Add(c.out, uint8(1))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), uint8(2))
	f.Fuzz(func(t *testing.T, raw []byte, count uint8) {
		_, _ = Keys.decode(string(raw), int(count))
		_, _ = Papers.Decode(raw)
		papers, err := Papers.decode(string(raw), int(count))
		if err != nil || count == 0 {
			return
		}
		if again, err := Papers.Decode(Papers.Encode(papers)); err != nil || !reflect.DeepEqual(again, papers) {
			t.Errorf("%+v came back as %+v, %v", papers, again, err)
		}
	})
}
