// Package claudecode reads plugins, projects and marketplaces as Claude Code does. It says what the files hold;
// package constraints judges them.
package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"hubspoke/internal/diag"
	"hubspoke/internal/textfile"
)

// Encoding is how a file was saved.
type Encoding uint8

// The encodings that the client treats differently.
const (
	UTF8 Encoding = iota
	UTF8WithBOM
	UTF16
	// NotUnicode is anything else, such as Shift JIS. The client replaces what it cannot decode.
	NotUnicode
)

// BOM is the byte order mark of UTF-8.
const BOM = "\uFEFF"

// File is a file's text under its path in the tree: decoded and without a byte order mark, but with its own line ends.
type File struct {
	*diag.Source
	Encoding Encoding
	// Err says why the file could not be read. Its text is then empty.
	Err error
}

// Tree is the folder that is read, with a memory of each file so far. It is safe for concurrent use.
type Tree struct {
	FS fs.FS
	// Ignored reports whether a path is left out of listings.
	Ignored func(path string, isDir bool) bool

	mu       sync.Mutex
	files    map[string]func() *File
	listings sync.Map // of func() []fs.DirEntry
}

// NewTree returns a tree that ignores nothing.
func NewTree(fsys fs.FS) *Tree {
	return &Tree{FS: fsys, Ignored: func(string, bool) bool { return false }, files: map[string]func() *File{}}
}

// Files returns every file that was asked for, by path.
func (t *Tree) Files() []*File {
	t.mu.Lock()
	defer t.mu.Unlock()
	files := make([]*File, 0, len(t.files))
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		files = append(files, t.files[name]())
	}
	return files
}

// Read returns a file, or nil if there is none.
func (t *Tree) Read(name string) *File {
	info, err := fs.Stat(t.FS, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir(), !fs.ValidPath(name):
		return nil
	case err == nil && !info.Mode().IsRegular():
		return t.unreadable(name, errors.New("it is not a regular file"))
	case err != nil && !t.IsDir(path.Dir(name)):
		return nil
	}
	return t.read(name)
}

// IsDir reports whether a folder exists.
func (t *Tree) IsDir(name string) bool {
	info, err := fs.Stat(t.FS, name)
	return err == nil && info.IsDir()
}

// Missing reports whether it is certain that nothing has the given path.
func (t *Tree) Missing(name string) bool {
	_, err := fs.Stat(t.FS, name)
	return fs.ValidPath(name) && errors.Is(err, fs.ErrNotExist)
}

func (t *Tree) remember(name string, load func() *File) *File {
	t.mu.Lock()
	file, known := t.files[name]
	if !known {
		file = sync.OnceValue(load)
		t.files[name] = file
	}
	t.mu.Unlock()
	return file()
}

func (t *Tree) unreadable(name string, err error) *File {
	return t.remember(name, func() *File { return failed(name, err) })
}

func failed(name string, err error) *File {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &File{Source: diag.NewSource(name, ""), Err: err}
}

// read is Read for a path that is known to be no device or pipe.
func (t *Tree) read(name string) *File {
	return t.remember(name, func() *File {
		data := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(data)
		if err := readLimited(data, t.FS, name); err != nil {
			return failed(name, err)
		}
		text, encoding := decode(data.Bytes())
		return &File{Source: diag.NewSource(name, text), Encoding: encoding}
	})
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readLimited(into *bytes.Buffer, fsys fs.FS, name string) error {
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	into.Reset()
	size, err := into.ReadFrom(io.LimitReader(file, textfile.MaxBytes+1))
	if size > textfile.MaxBytes {
		return fmt.Errorf("it is larger than the limit of %d MiB", textfile.MaxBytes>>20)
	}
	return err
}

// decode differs from package textfile because how a file was saved decides what the client makes of it.
func decode(data []byte) (string, Encoding) {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		if text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			return string(text), UTF16
		}
	}
	if !utf8.Valid(data) {
		return strings.ToValidUTF8(string(data), "\uFFFD"), NotUnicode
	}
	if text, marked := bytes.CutPrefix(data, []byte(BOM)); marked {
		return string(text), UTF8WithBOM
	}
	return string(data), UTF8
}

// entry is a file or folder in a listing, with links resolved.
type entry struct {
	path          string
	isDir, isLink bool
}

// Entries returns all that is in a folder, ignored or not, or nothing if there is no such folder.
func (t *Tree) Entries(dir string) []fs.DirEntry {
	listing, _ := t.listings.LoadOrStore(dir, sync.OnceValue(func() []fs.DirEntry {
		entries, _ := fs.ReadDir(t.FS, dir)
		return entries
	}))
	return listing.(func() []fs.DirEntry)()
}

// Lists reports whether a folder has an entry of the given name.
func (t *Tree) Lists(dir, name string) bool {
	_, found := slices.BinarySearchFunc(t.Entries(dir), name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	return found
}

func (t *Tree) list(dir string) []entry {
	found := t.Entries(dir)
	if len(found) == 0 && t.Lists(path.Dir(dir), path.Base(dir)) && !t.Ignored(dir, true) {
		if _, err := fs.ReadDir(t.FS, dir); err != nil && (errors.Is(err, fs.ErrPermission) || t.isLink(dir)) {
			t.unreadable(dir, err)
		}
	}
	var entries []entry
	for _, item := range found {
		e, mode := entry{path: path.Join(dir, item.Name()), isLink: item.Type()&fs.ModeSymlink != 0}, item.Type()
		if t.Ignored(e.path, item.IsDir()) {
			continue
		}
		if e.isLink {
			info, err := fs.Stat(t.FS, e.path)
			if err != nil {
				t.unreadable(e.path, err)
				continue
			}
			mode = info.Mode()
		}
		if e.isDir = mode.IsDir(); e.isDir || mode.IsRegular() {
			entries = append(entries, e)
		}
	}
	return entries
}

func (t *Tree) isLink(name string) bool {
	info, err := fs.Lstat(t.FS, name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Markdown returns the Markdown files in a folder and beneath it.
func (t *Tree) Markdown(dir string) []string { return t.markdown(dir, true) }

// markdown follows one link to a folder on each path, so that a loop of links ends.
func (t *Tree) markdown(dir string, followLinks bool) []string {
	var files []string
	for _, e := range t.list(dir) {
		switch name := path.Base(e.path); {
		case !e.isDir && isMarkdown(name):
			files = append(files, e.path)
		case e.isDir && (followLinks || !e.isLink) && name != ".git" && name != "node_modules":
			files = append(files, t.markdown(e.path, followLinks && !e.isLink)...)
		}
	}
	return files
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// Within reports whether a path is dir or lies beneath it.
func Within(name, dir string) bool {
	return dir == "." || strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}
