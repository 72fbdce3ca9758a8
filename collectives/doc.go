// Package collectives holds the collective algorithms and the table that selects
// among them. Each algorithm is sequential code over bytes, which reaches other
// ranks only through a [Messenger].
//
// The same code serves blocking and non-blocking calls. A non-blocking call
// records the steps that it cannot take yet in a schedule, so an algorithm must
// keep to two rules, unless its row in the table needs the trait blocking:
//
//   - It touches the bytes of a buffer only through the steps of its [Call]: send,
//     recv, borrow, copy, reduce and apply.
//   - Its control flow depends on neither received data nor an error.
//
// Costs are given for p ranks and n bytes, with α the time for a message, β
// for moving a byte and γ for reducing one.
//
// The package is part of the engine and carries no promise of compatibility.
package collectives
