package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenter/tenter/internal/hook"
)

const (
	// batchBytes bounds a transaction, and with it SQLite's write-ahead log.
	batchBytes = 16 << 20
	// maxCursors bounds the open files when many journals have piled up.
	maxCursors = 64
)

// drain moves the records of all journals into the database. The caller holds the folder's lock.
func (db *database) drain(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == journalExt {
			names = append(names, entry.Name())
		}
	}
	// An offset is dropped only on the pass after its journal went, and so never before it.
	const forget = `DELETE FROM journals WHERE name NOT IN (SELECT value FROM json_each(?))`
	if _, err := db.ExecContext(ctx, forget, string(hook.Marshal(names))); err != nil {
		return err
	}
	for group := range slices.Chunk(names, maxCursors) {
		if err := db.drainGroup(ctx, dir, group); err != nil {
			return err
		}
	}
	return nil
}

func (db *database) drainGroup(ctx context.Context, dir string, names []string) (err error) {
	var cursors []*cursor
	defer func() {
		for _, c := range cursors {
			err = errors.Join(err, unlock(c.file))
		}
	}()
	for _, name := range names {
		c, err := db.resume(ctx, filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue // Its writer removed it, empty.
		}
		if err != nil {
			return err
		}
		cursors = append(cursors, c)
	}
	for earliest(cursors) != nil {
		if err := db.transact(ctx, func(tx *sql.Tx) error { return insertBatch(ctx, tx, cursors) }); err != nil {
			return err
		}
	}
	return removeAbandoned(cursors)
}

// resume opens a journal where the last pass left it.
func (db *database) resume(ctx context.Context, path string) (*cursor, error) {
	var offset int64
	err := db.QueryRowContext(ctx, `SELECT drained FROM journals WHERE name = ?`, filepath.Base(path)).Scan(&offset)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return openCursor(path, offset)
}

func removeAbandoned(cursors []*cursor) error {
	for _, c := range cursors {
		if !c.abandoned {
			continue
		}
		if err := os.Remove(c.file.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := syncDir(filepath.Dir(c.file.Name())); err != nil {
			return err
		}
	}
	return nil
}

// insertBatch stores records with the offsets that follow them, so that a crash
// neither loses nor repeats one.
func insertBatch(ctx context.Context, tx *sql.Tx, cursors []*cursor) error {
	head, err := readHead(ctx, tx)
	if err != nil {
		return err
	}
	if head, err = insertRecords(ctx, tx, head, cursors); err != nil {
		return err
	}
	for _, c := range cursors {
		if _, err := tx.ExecContext(ctx, `REPLACE INTO journals VALUES (?, ?)`, c.name, c.offset); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE head SET seq = ?, hash = ?`, head.seq, head.hash)
	return err
}

func insertRecords(ctx context.Context, tx *sql.Tx, head link, cursors []*cursor) (_ link, err error) {
	insert, err := tx.PrepareContext(ctx,
		`INSERT INTO records (seq, hash, body, `+columnNames+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return head, err
	}
	defer func() { err = errors.Join(err, insert.Close()) }()
	// The driver would watch the context anew for each row. The transaction ends with it anyway.
	ctx = context.WithoutCancel(ctx)
	size := 0
	for c := earliest(cursors); c != nil && size < batchBytes; c = earliest(cursors) {
		head = head.next(c.body)
		size += len(c.body)
		v := &c.columns
		_, err := insert.ExecContext(ctx, head.seq, head.hash, c.body,
			v.micros, v.kind, v.caller, v.host, v.session, v.agent, v.event, v.tool, v.decision)
		if err == nil {
			err = c.advance()
		}
		if err != nil {
			return head, err
		}
	}
	return head, nil
}
