"""The long runs: `make soak`, `make sqlsmith` and `make libfuzzer`."""
