"""What is said to a model only where there are outside tools."""

CHECKER = """\
If the answer lies in what your tools reach, get it by calls of your own. Look up the tables and values that you need, \
and mind the period's ends, the joins and the filters. Then hand the result back from `tables`, in a program."""
BOTH_SIDES = """\
A query is a program too. A value that is copied from what one's own query returned is not typed, and a true account \
of a query is a remark on the method. A figure or row that only the author's query bears out is wrong \
if the checker's results for the same thing lack it. Where the two sides differ, compare their queries, and name the \
period, join or filter that makes the difference."""
RETURNED = "It returned E{first}-E{last}."
ASKED_APART = "The check had asked, by itself:\n{queries}"
