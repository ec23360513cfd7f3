"""The checks of the exercises, in a module per lesson."""
