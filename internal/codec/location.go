package codec

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// A location travels with all its rules, so the receiver needs no tzdata, opens
// no file, and computes what the sender would.
const (
	locationNil = iota
	locationUTC
	locationHour  // the offset of a zone that time.FixedZone hands to all its callers
	locationLocal // the rules follow, as a string; it is Local where that has the same
	locationNew   // a handle or 0, the rules, and the zone that the location has cached
	locationOld   // plus the number of a location
)

func fieldsOf(l *time.Location) *locationFields {
	_ = l.String() // Local is loaded on first use
	return (*locationFields)(unsafe.Pointer(l))
}

// hourOffset reports whether l is one of the unnamed zones of whole hours, of which
// a process has one each. A time parsed with "+01:00" has one, and is == only to
// times with the same.
func hourOffset(l *time.Location) (offset int, ok bool) {
	fields := fieldsOf(l)
	if fields.name != "" || len(fields.zone) != 1 {
		return 0, false
	}
	offset = fields.zone[0].offset
	return offset, offset%3600 == 0 && l == time.FixedZone("", offset)
}

func (e *encoder) location(l *time.Location) {
	if l == nil {
		e.int(locationNil)
		return
	}
	if l == time.UTC {
		e.int(locationUTC)
		return
	}
	if offset, ok := hourOffset(l); ok {
		e.int(locationHour)
		e.varint(int64(offset))
		return
	}
	if id, found := e.locations[l]; found {
		e.int(locationOld + id)
		return
	}
	lazymap.Put(&e.locations, l, len(e.locations))
	if l == time.Local {
		e.int(locationLocal)
		e.string(localRules())
		return
	}
	e.int(locationNew)
	if e.hasTimeKeys {
		e.int(handles.of(l))
		e.identify()
	} else {
		e.int(0)
	}
	fields := fieldsOf(l)
	e.rules(fields)
	e.varint(fields.cacheStart)
	e.varint(fields.cacheEnd)
	e.bool(fields.cacheZone != nil)
	if fields.cacheZone != nil {
		e.zone(*fields.cacheZone)
	}
}

func (d *decoder) location() (l *time.Location) {
	switch tag := d.index(locationOld + len(d.locations)); tag {
	case locationNil:
		return nil
	case locationUTC:
		return time.UTC
	case locationHour:
		return time.FixedZone("", int(d.varint()))
	case locationLocal:
		l = time.Local
		rules := d.bytes()
		if string(rules) != localRules() {
			l = (&reader{in: rules}).rules()
		}
	case locationNew:
		l = d.newLocation()
	default:
		return d.locations[tag-locationOld]
	}
	d.locations = append(d.locations, l)
	return l
}

func (d *decoder) newLocation() *time.Location {
	var original *time.Location
	handle := d.int()
	if handle != 0 && d.fromThisProcess() {
		original = handles.location(handle)
	}
	l := d.rules()
	fields := fieldsOf(l)
	fields.cacheStart, fields.cacheEnd = d.varint(), d.varint()
	if d.bool() {
		fields.cacheZone = new(d.zone())
	}
	if original != nil {
		return original
	}
	return l
}

func (w *writer) zone(z zone) {
	w.string(z.name)
	w.varint(int64(z.offset))
	w.bool(z.isDST)
}

func (r *reader) zone() zone { return zone{r.string(), int(r.varint()), r.bool()} }

// rules writes each transition as the time since the last, and its zone above two flags.
func (w *writer) rules(l *locationFields) {
	w.string(l.name)
	w.string(l.extend)
	w.int(len(l.zone))
	for _, z := range l.zone {
		w.zone(z)
	}
	w.int(len(l.tx))
	var last int64
	for _, tx := range l.tx {
		packed := int(tx.index) << 2
		if tx.isstd {
			packed |= 2
		}
		if tx.isutc {
			packed |= 1
		}
		w.varint(tx.when - last)
		w.int(packed)
		last = tx.when
	}
}

func (r *reader) rules() *time.Location {
	location := new(time.Location)
	l := fieldsOf(location)
	l.name, l.extend = r.string(), r.string()
	zones := r.index(r.left())
	if zones > 0 {
		l.zone = make([]zone, zones)
	}
	for i := range l.zone {
		l.zone[i] = r.zone()
	}
	transitions := r.index(r.left())
	if transitions > 0 {
		l.tx = make([]transition, transitions)
	}
	var when int64
	for i := range l.tx {
		when += r.varint()
		packed := r.index(min(len(l.zone), 256) << 2)
		l.tx[i] = transition{when, uint8(packed >> 2), packed&2 != 0, packed&1 != 0}
	}
	return location
}

type encodedLocation struct {
	location *time.Location
	rules    string
}

var lastLocal atomic.Pointer[encodedLocation]

// localRules returns the rules of time.Local, to which a program may assign.
func localRules() string {
	local := lastLocal.Load()
	if local == nil || local.location != time.Local {
		var w writer
		if time.Local != nil {
			w.rules(fieldsOf(time.Local))
		}
		local = &encodedLocation{time.Local, string(w.out)}
		lastLocal.Store(local)
	}
	return local.rules
}

// A handleTable numbers locations for as long as they live. Times are == only if
// they point to the same location, so a receiver in the sender's process needs
// the original to find the keys of a map. A location never changes.
type handleTable struct {
	mu        sync.Mutex
	last      int
	handles   map[weak.Pointer[time.Location]]int
	locations map[int]weak.Pointer[time.Location]
}

var handles handleTable

func (t *handleTable) of(l *time.Location) int {
	pointer := weak.Make(l)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.handles[pointer] == 0 {
		t.last++
		lazymap.Put(&t.handles, pointer, t.last)
		lazymap.Put(&t.locations, t.last, pointer)
		runtime.AddCleanup(l, t.remove, pointer)
	}
	return t.handles[pointer]
}

func (t *handleTable) remove(pointer weak.Pointer[time.Location]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.locations, t.handles[pointer])
	delete(t.handles, pointer)
}

// location returns nil if the original is gone.
func (t *handleTable) location(handle int) *time.Location {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.locations[handle].Value()
}
