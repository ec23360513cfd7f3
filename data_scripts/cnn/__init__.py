"""Training of the two networks of the `cnn` method. See docs/cnn.md."""
