"""What every method stands on: its steps, parameters and result, geometry, images and measures."""
