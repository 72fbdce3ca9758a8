package pmi

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// A record is JSON in base64, since a value can hold neither a space nor "=". It
// is cut into values under numbered keys, and ends with a character that base64
// does not use.
const (
	endOfRecord = "."
	maxRecord   = 1 << 20
)

func key(name string, task, piece int) string {
	return fmt.Sprintf("mpigo-%s-%d-%d", name, task, piece)
}

// share publishes this task's record of that name, and waits until all tasks have.
func (c *client) share(ctx context.Context, name string, task int, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	text := base64.RawURLEncoding.EncodeToString(data) + endOfRecord
	for piece := 0; text != ""; piece++ {
		n := min(len(text), c.maxValue)
		if err := c.put(ctx, key(name, task, piece), text[:n]); err != nil {
			return err
		}
		text = text[n:]
	}
	return c.barrier(ctx)
}

// fetch reads a record that a task has shared.
func (c *client) fetch(ctx context.Context, name string, task int, record any) error {
	var text string
	for piece, ended := 0, false; !ended; piece++ {
		value, err := c.get(ctx, key(name, task, piece))
		if err != nil {
			return fmt.Errorf("cannot read the %s of task %d, which must be an mpigo program too: %w", name, task, err)
		}
		if value == "" || len(text) > maxRecord {
			return fmt.Errorf("the %s of task %d has no end", name, task)
		}
		text, ended = strings.CutSuffix(text+value, endOfRecord)
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		err = json.Unmarshal(data, record)
	}
	if err != nil {
		return fmt.Errorf("the %s of task %d is malformed: %w", name, task, err)
	}
	return nil
}
