"""A bank of exam questions that are not in the lessons.

`tasks` says what a question is. `on_measures`, `on_li`, `on_tan` and `on_recognition` hold those
with a number for an answer, and ``arguments.toml`` the others. `bank` chooses among them, and
`exports` writes the exam, its key and the quizzes.
"""
