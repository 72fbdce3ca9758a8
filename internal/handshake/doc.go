// Package handshake lets the two ends of a connection prove to each other that
// they know the job's secret, without sending it.
//
//	dialer    hello:  magic, its index, a nonce, a tag
//	listener  hello, with more nonce in place of the tag; then its proof
//	dialer    its proof
//
// A proof is HMAC-SHA256, under the secret, of the purpose, the prover's role
// and both hellos. So it is of no use on another connection, for another
// purpose or reflected. On a network, TLS may follow (tls.go). The magic says
// whether an end asks for that, so the proofs cover the choice.
//
// The tag is the start of such an HMAC of the rest of its hello. It could be a
// replay, so it only exempts the connection from the ration of strangers (ration.go).
//
// # TLS
//
// If either end asks for TLS, the connection uses it. With the parameter encryption at auto, an end
// asks unless the peer's address is loopback or its own. With on it always asks, except on a process's
// control connection to the mpirun-go of its host.
//
// Each end derives two Ed25519 keys from the secret and the hellos: its own, and the one that the
// other end must hold. The ends then shake hands with crypto/tls, each with a certificate for its key,
// and accept no other key. The traffic keys are new for each connection, so someone who learns the
// secret later cannot read a recording.
//
// crypto/tls never renews those keys. RFC 8446 advises new AES-GCM keys after about 390 GB. Past that,
// its bound on an attacker's advantage weakens, from 2⁻⁵⁷ to about 2⁻³⁵ after a petabyte.
//
// # How processes get the secret
//
// The secret is in no command line, and never crosses a network in clear. Each daemon, and each task
// of another launcher, makes a key pair and publishes the public key. The launcher, or task 0, seals
// the secret for that key by HPKE (RFC 9180). So someone who can change the launcher's traffic can
// replace a public key, as they could replace the program.
//
// # Strangers
//
// A stranger is a connection that has not yet shown that it belongs to the job. A process keeps at
// most 64 of them open over all its ports, and at most a sixteenth of its limit on descriptors. When
// another arrives, the oldest is closed once it has had 0.1 s. A peer identifies itself with its first
// bytes, and dials again if it was too slow.
//
// So strangers cannot use up a process's descriptors. Each that connects and says nothing delays a
// peer by about 1.6 ms, or by 6.4 s in all when Linux's queue of 4,096 is full. A flood that keeps
// that queue full can still keep a peer out until peer_timeout. A recorded hello lets one stranger at
// a time past this limit, but never past the proof.
//
// # Tests
//
// The command below needs root. It captures the link between two hosts under ssh, Slurm and PMI. It
// checks that known texts appear there only with encryption off, and that a changed byte ends the job.
//
//	go test -tags rigs -run Privacy ./rigs
package handshake
