package codec

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"time"
	"unsafe"
)

// Package time offers no way to set a monotonic reading or to list the rules of
// a location, so these types repeat its own, and errTimeLayout checks that they do.
type (
	timeFields struct {
		wall uint64
		ext  int64
		loc  *time.Location
	}
	locationFields struct {
		name       string
		zone       []zone
		tx         []transition
		extend     string
		cacheStart int64
		cacheEnd   int64
		cacheZone  *zone
	}
	zone struct {
		name   string
		offset int
		isDST  bool
	}
	transition struct {
		when         int64
		index        uint8
		isstd, isutc bool
	}
)

var errTimeLayout = func() error {
	if sameFields(reflect.TypeFor[time.Time](), reflect.TypeFor[timeFields]()) &&
		sameFields(reflect.TypeFor[time.Location](), reflect.TypeFor[locationFields]()) {
		return nil
	}
	return fmt.Errorf("this version of mpigo does not know the times of %s", runtime.Version())
}()

// sameFields compares types that are not recursive, in all but their names.
func sameFields(a, b reflect.Type) bool {
	switch {
	case a == b:
		return true
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == reflect.Pointer || a.Kind() == reflect.Slice:
		return sameFields(a.Elem(), b.Elem())
	case a.Kind() != reflect.Struct || a.NumField() != b.NumField():
		return false
	}
	for i := range a.NumField() {
		if a.Field(i).Name != b.Field(i).Name || !sameFields(a.Field(i).Type, b.Field(i).Type) {
			return false
		}
	}
	return true
}

// hasMonotonic is the bit of wall that says that ext is a monotonic reading.
const hasMonotonic = 1 << 63

// processID tells this process from others. It is not 0.
var processID = rand.Uint64() | 1

// identify precedes what means something only in this process. A message has the ID once.
func (e *encoder) identify() {
	if !e.identified {
		e.identified = true
		e.uint64(processID)
	}
}

// fromThisProcess reads what identify wrote.
func (d *decoder) fromThisProcess() bool {
	if d.writerID == 0 {
		d.writerID = d.uint64()
	}
	return d.writerID == processID
}

func (e *encoder) time(t *timeFields) {
	e.uvarint(t.wall)
	e.varint(t.ext)
	if t.wall&hasMonotonic != 0 {
		e.identify()
	}
	e.location(t.loc)
}

func (d *decoder) time() (t time.Time) {
	fields := (*timeFields)(unsafe.Pointer(&t))
	fields.wall, fields.ext = d.uvarint(), d.varint()
	valid(t.Nanosecond() < 1e9)
	if fields.wall&hasMonotonic == 0 || !d.fromThisProcess() {
		t = time.Unix(t.Unix(), int64(t.Nanosecond()))
	}
	fields.loc = d.location()
	return t
}
