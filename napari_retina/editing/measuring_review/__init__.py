"""The questions that settle a photograph's AVR, ranked by what each answer could do to it.

`ranking.py` lists them and `questions.py` says what each holds. As in the measures, a point is a
complex number here: row + col·i.
"""
