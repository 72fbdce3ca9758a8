package npy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A parser reads the Python literals that a header has. Its first error sticks.
type parser struct {
	rest string
	err  error
}

func parseHeader(text string) (h Header, err error) {
	p := parser{rest: text}
	seen := make(map[string]bool)
	p.sequence("{", "}", func() {
		key := p.string()
		p.expect(":")
		switch seen[key] = true; key {
		case "descr":
			h.Type = p.descr()
		case "fortran_order":
			h.Fortran = p.bool()
		case "shape":
			h.Shape = p.shape()
		default:
			p.fail("descr, fortran_order or shape as a key, and not " + fmt.Sprintf("%.20q", key))
		}
	})
	if p.skipSpace(); p.rest != "" {
		p.fail("its end")
	}
	if p.err == nil && len(seen) < 3 {
		p.err = errors.New("its header lacks one of descr, fortran_order and shape")
	}
	return h, p.err
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("before %.20q, its header should have %s", p.rest, wanted)
	}
	p.rest = ""
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(strconv.Quote(token))
	}
}

// sequence reads items between brackets. A comma may follow the last.
func (p *parser) sequence(open, end string, item func()) {
	p.expect(open)
	for p.err == nil && !p.accept(end) {
		item()
		if !p.accept(",") {
			p.expect(end)
			return
		}
	}
}

// string returns the text between quotes, with any escapes as they are.
func (p *parser) string() string {
	if p.skipSpace(); strings.IndexAny(p.rest, `'"`) == 0 {
		for i := 1; i < len(p.rest); i++ {
			switch p.rest[i] {
			case '\\':
				i++
			case p.rest[0]:
				text := p.rest[1:i]
				p.rest = p.rest[i+1:]
				return text
			}
		}
	}
	p.fail("a string")
	return ""
}

func (p *parser) bool() bool {
	if p.accept("True") {
		return true
	}
	if !p.accept("False") {
		p.fail("True or False")
	}
	return false
}

func (p *parser) shape() []int {
	shape := []int{}
	p.sequence("(", ")", func() {
		p.skipSpace()
		rest := strings.TrimLeft(p.rest, "0123456789")
		extent, err := strconv.Atoi(p.rest[:len(p.rest)-len(rest)])
		switch {
		case err != nil:
			p.fail("an extent")
		case len(shape) == MaxDims:
			p.fail(fmt.Sprintf("at most %d extents", MaxDims))
		default:
			shape, p.rest = append(shape, extent), strings.TrimPrefix(rest, "L") // Python 2 marks a long integer
		}
	})
	return shape
}

// descr reads a string, or returns the text of the list that describes a record.
func (p *parser) descr() Type {
	p.skipSpace()
	start := p.rest
	if !p.accept("[") {
		return Type(p.string())
	}
	for depth := 1; depth > 0 && p.err == nil; {
		switch next := strings.IndexAny(p.rest, `[]'"`); {
		case next < 0:
			p.fail(`"]"`)
		case p.rest[next] == '[':
			depth, p.rest = depth+1, p.rest[next+1:]
		case p.rest[next] == ']':
			depth, p.rest = depth-1, p.rest[next+1:]
		default:
			p.rest = p.rest[next:]
			p.string()
		}
	}
	return Type(start[:len(start)-len(p.rest)])
}
