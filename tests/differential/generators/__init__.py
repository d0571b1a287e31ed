"""Seeded makers of SQL scripts. Each module has two functions:

- `scripts(random, arguments)` yields lists of `Statement` without end. `arguments` are the words after its name.
- `on_purpose(difference)` gives the reason if `docs/compatibility.md` lists that difference, and otherwise `None`.
"""
