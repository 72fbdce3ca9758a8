package codec

import (
	"slices"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// A route names the type of a block when the first reference to it leads to a
// field. The receiver's type may have another name, so the route says how to
// reach it: from the message's type or from a dynamic type, through the parts
// with these indices.
type route struct {
	origin *typeUse // nil for the message's type
	steps  []int
}

// parts returns the types that p is made of, in an order that depends only on its shape.
func (p *plan) parts() (parts []*plan) {
	for _, f := range p.fields {
		parts = append(parts, f.plan)
	}
	return slices.DeleteFunc(append(parts, p.key, p.elem), func(part *plan) bool { return part == nil })
}

func (e *encoder) route(to *plan) {
	if e.routes == nil {
		e.addRoutes(e.root, route{})
		for _, use := range e.types {
			e.addRoutes(use.plan, route{origin: use})
		}
	}
	r := e.routes[to]
	e.bool(r.origin != nil)
	if r.origin != nil {
		e.dynamicType(r.origin)
	}
	e.int(len(r.steps))
	for _, step := range r.steps {
		e.int(step)
	}
}

func (e *encoder) addRoutes(p *plan, r route) {
	if _, found := e.routes[p]; found {
		return
	}
	lazymap.Put(&e.routes, p, r)
	for i, part := range p.parts() {
		e.addRoutes(part, route{r.origin, append(slices.Clip(r.steps), i)})
	}
}

func (d *decoder) route() *plan {
	p := d.root
	if d.bool() {
		t := d.dynamicType()
		valid(t != nil)
		p = t.plan
	}
	for range d.int() {
		parts := p.parts()
		p = parts[d.index(len(parts))]
	}
	return p
}
