"""For lecturers: `assignments` and their `marking`; a class `challenge` and its `ranking`."""
