"""Speed beside the peers, growth with size, and a soak. docs/measurements.md has the results."""
