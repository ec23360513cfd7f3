"""Six lectures as PowerPoint files, from a short text source and the lessons' own figures.

`source` reads the texts in ``lectures/``, `lesson` runs the cells that they name, and `content`
puts the two together. `theme`, `figures` and `deck` make the file.
"""
