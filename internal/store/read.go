package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
)

// Query selects records.
type Query struct {
	// Limit keeps only the newest records; 0 is all.
	Limit int
}

// Read yields records, oldest first, including those that any process has only
// just appended. An error is the last thing that it yields.
func (s *Store) Read(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		wanted := true
		err := s.withDatabase(ctx, func(db *database) error {
			return db.each(ctx, q, func(r Record) bool {
				wanted = yield(r, nil)
				return wanted
			})
		})
		if err != nil && wanted {
			yield(Record{}, err)
		}
	}
}

func (q Query) statement() (text string, args []any) {
	const all = `SELECT seq, hash, body FROM records`
	if q.Limit <= 0 {
		return all + ` ORDER BY seq`, nil
	}
	const start = `SELECT min(seq) FROM (SELECT seq FROM records ORDER BY seq DESC LIMIT ?)`
	return all + ` WHERE seq >= (` + start + `) ORDER BY seq`, []any{q.Limit}
}

func (db *database) each(ctx context.Context, q Query, yield func(Record) bool) (err error) {
	text, args := q.statement()
	rows, err := db.QueryContext(ctx, text, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		r, err := scanRecord(rows)
		if err != nil || !yield(r) {
			return err
		}
	}
	return rows.Err()
}

func scanRecord(rows *sql.Rows) (Record, error) {
	var (
		at   link
		body []byte
	)
	if err := rows.Scan(&at.seq, &at.hash, &body); err != nil {
		return Record{}, err
	}
	r, err := decodeBody(body)
	if err != nil {
		return Record{}, fmt.Errorf("record %d: %w", at.seq, err)
	}
	r.Seq, r.Hash = at.seq, at.hash
	return r, nil
}
