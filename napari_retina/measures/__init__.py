"""Numbers from labels. `table` lists the measures, and `definitions` has a file for each.

All lengths are in the photograph's pixels. Inside this package a point is the complex number
row + column·i, which keeps plane geometry short. What `display` and `leaving_out` exchange with
the rest of the program is (row, column).
"""
