"""The command line, and work on many files: batches, evaluation and comparison."""
