package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
)

// link is a place in the hash chain. The zero value stands before the first record.
type link struct {
	seq  int64
	hash string
}

func (l link) next(body string) link {
	seq := l.seq + 1
	sum := sha256.Sum256([]byte(l.hash + "\n" + strconv.FormatInt(seq, 10) + "\n" + body))
	return link{seq, hex.EncodeToString(sum[:])}
}

func readHead(ctx context.Context, tx *sql.Tx) (link, error) {
	var head link
	err := tx.QueryRowContext(ctx, `SELECT seq, hash FROM head`).Scan(&head.seq, &head.hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = errNoHead
	}
	return head, err
}

// Verify checks the whole chain. It returns how many records are sound, and an
// error that names the first one that is not.
func (s *Store) Verify(ctx context.Context) (count int64, err error) {
	var last link
	err = s.withDatabase(ctx, func(db *database) error {
		return db.transact(ctx, func(tx *sql.Tx) error {
			head, err := readHead(ctx, tx)
			if err != nil {
				return err
			}
			if last, err = followChain(ctx, tx); err != nil {
				return err
			}
			return checkEnd(last, head)
		})
	})
	return last.seq, err
}

// followChain returns the last link that is sound.
func followChain(ctx context.Context, tx *sql.Tx) (last link, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT seq, hash, body, `+columnNames+` FROM records ORDER BY seq`)
	if err != nil {
		return last, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var (
			found link
			body  string
			v     columns
		)
		err := rows.Scan(&found.seq, &found.hash, &body,
			&v.micros, &v.kind, &v.caller, &v.host, &v.session, &v.agent, &v.event, &v.tool, &v.decision)
		switch want := last.next(body); {
		case err != nil:
			return last, fmt.Errorf("record %d cannot be read: %w", want.seq, err)
		case found.seq > want.seq:
			return last, fmt.Errorf("record %d is missing", want.seq)
		case found != want:
			return last, fmt.Errorf("record %d was changed or moved: its hash does not match", found.seq)
		case v != columnsOf(body):
			return last, fmt.Errorf("record %d was changed: its columns disagree with its content", found.seq)
		}
		last = found
	}
	return last, rows.Err()
}

func checkEnd(last, head link) error {
	switch {
	case last.seq < head.seq:
		return fmt.Errorf("record %d is missing: the log should end at %d", last.seq+1, head.seq)
	case last.seq > head.seq:
		return fmt.Errorf("record %d was added: the log should end at %d", head.seq+1, head.seq)
	case last != head:
		return fmt.Errorf("record %d was changed: its hash is not the one that ends the chain", last.seq)
	default:
		return nil
	}
}
