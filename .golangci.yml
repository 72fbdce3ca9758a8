version: "2"

run:
  build-tags: [large, rigs]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    rules:
      # A function in a table has the table's signature.
      - {linters: [unparam], text: '^init\$\d+ - result'}
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Each layer may import only those below it.
    depguard:
      rules:
        programs:
          files: ["**/examples/**", "**/benchmarks/**"]
          deny:
            - {pkg: github.com/mpigo/mpigo/internal, desc: not public}
            - &runtime {pkg: github.com/mpigo/mpigo/runtime, desc: a higher layer or the engine}
            - &sbgp {pkg: github.com/mpigo/mpigo/sbgp, desc: a higher layer or the engine}
            - &collectives {pkg: github.com/mpigo/mpigo/collectives, desc: a higher layer or the engine}
            - &actors {pkg: github.com/mpigo/mpigo/actors, desc: a higher layer or the engine}
            - &self {pkg: github.com/mpigo/mpigo/transports/self, desc: only the runtime picks transports}
            - &shm {pkg: github.com/mpigo/mpigo/transports/shm, desc: only the runtime picks transports}
            - &tcp {pkg: github.com/mpigo/mpigo/transports/tcp, desc: only the runtime picks transports}
            - &sctp {pkg: github.com/mpigo/mpigo/transports/sctp, desc: only the runtime picks transports}
            - &ofi {pkg: github.com/mpigo/mpigo/transports/ofi, desc: only the runtime picks transports}
            - &udapl {pkg: github.com/mpigo/mpigo/transports/udapl, desc: only the runtime picks transports}
            - &verbs {pkg: github.com/mpigo/mpigo/transports/verbs$, desc: only the runtime picks transports}
        runtime:
          files: ["**/runtime/**", "!$test"]
          deny:
            - &mpi {pkg: github.com/mpigo/mpigo/mpi, desc: a higher layer}
        comm:
          files: ["**/internal/comm/**"]
          deny: [*mpi, *runtime]
        bridge:
          files: ["**/internal/bridge/**"]
          deny: [*mpi]
        mpi:
          files: ["**/mpi/*.go", "!$test"]
          deny:
            - {pkg: github.com/mpigo/mpigo/mpi/mpiio, desc: a higher layer}
            - {pkg: github.com/mpigo/mpigo/mpi/mpisim, desc: a higher layer}
        mpiio:
          files: ["**/mpi/mpiio/**"]
          deny: [*runtime, *sbgp, *actors]
        sbgp:
          files: ["**/sbgp/**"]
          deny:
            - *mpi
            - *runtime
            - &comm {pkg: github.com/mpigo/mpigo/internal/comm, desc: a higher layer}
        collectives:
          files: ["**/collectives/**"]
          deny: [*mpi, *runtime, *comm, *sbgp, *actors]
        actors:
          files: ["**/actors/**"]
          deny: [*mpi, *runtime, *comm, *sbgp, *collectives]
        services:
          files: ["**/internal/{agree,bootstrap,control,modex,params,trace}/**"]
          deny:
            - *mpi
            - *runtime
            - *comm
            - {pkg: github.com/mpigo/mpigo/actors$, desc: a higher layer}
        bottom:
          files:
            - "**/{transports,internal}/**"
            - "!**/{actors,benchmarks,runtime}/**"
            - "!**/internal/{agree,bootstrap,bridge,comm,control,modex,params,trace}/**"
          deny: [*mpi, *runtime, *comm, *sbgp, *collectives, *actors]
        transports:
          files: ["**/{transports,internal,actors,collectives,sbgp,mpi}/**", "!**/runtime/**", "!$test"]
          deny: [*self, *shm, *tcp, *sctp, *verbs, *ofi, *udapl]
        launcher:
          files: ["**/cmd/mpirun-go/*.go", "**/runtime/components/**"]
          deny:
            - {pkg: github.com/mpigo/mpigo/runtime$, desc: the engine would slow every launch}
            - *mpi
            - *comm
            - *actors
        actorless:
          files: [$all, "!**/actors/*.go", "!**/actors/internal/mailbox/*.go"]
          deny:
            - {pkg: github.com/asynkron/protoactor-go, desc: only package actors and its mailbox know it}
        protoactor:
          files: [$all]
          deny:
            - {pkg: github.com/asynkron/protoactor-go/remote, desc: transports move our bytes}
            - {pkg: github.com/asynkron/protoactor-go/cluster, desc: transports move our bytes}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mpigo/mpigo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
