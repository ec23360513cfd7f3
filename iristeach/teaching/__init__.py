"""For lecturers: graded `assignments`, and a class `challenge` with its `ranking`."""
