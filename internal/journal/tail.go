package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrReplaced means that the journal is no longer the one that a Tail has been reading.
var ErrReplaced = errors.New("the journal has been replaced")

// Tail reads a journal as it grows, each record once. It holds neither the file nor the run's lock between reads.
type Tail struct {
	path    string
	file    fs.FileInfo
	records int
	offset  int64
}

// Tail returns a reader that stands before a run's first record.
func (s Store) Tail(id string) *Tail { return &Tail{path: s.Path(id)} }

// Read hands visit the whole records that it has not had yet. A record that is torn, damaged or refused by
// visit is where the next Read begins.
func (t *Tail) Read(visit func(*Record) error) error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case t.records > 0 && (!os.SameFile(info, t.file) || info.Size() < t.offset):
		return ErrReplaced
	case t.records == 0:
		t.file = info
		t.records, t.offset, err = scanCounting(file, t.path, visit)
		return err
	case info.Size() == t.offset:
		return nil
	}
	return t.readOn(bufio.NewReader(io.NewSectionReader(file, t.offset, info.Size()-t.offset)), visit)
}

// scanCounting is scan, but leaves out of its count the record at which it failed.
func scanCounting(r io.Reader, path string, visit func(*Record) error) (taken int, length int64, err error) {
	_, length, err = scan(r, path, func(record *Record) error {
		err := visit(record)
		if err == nil {
			taken++
		}
		return err
	})
	return taken, length, err
}

func (t *Tail) readOn(lines *bufio.Reader, visit func(*Record) error) error {
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		due := t.records + 1
		record, err := decode(line)
		if err == nil && (record.Seq != due || record.Header != nil) {
			err = fmt.Errorf("record %d stands where record %d should", record.Seq, due)
		}
		if err != nil {
			return &DamageError{t.path, due, err}
		}
		if err := visit(record); err != nil {
			return err
		}
		t.records, t.offset = due, t.offset+int64(len(line))
	}
}
