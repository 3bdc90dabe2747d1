"""What the tests, the benchmarks and the demo share: throw-away servers, and ways to compare two planners."""
