"""The work of each kind of job. The runner gives a handler its Attempt, and posts what that concludes."""
