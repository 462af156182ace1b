"""Prints the rows of a file's SQL statements, as the sqlite3 command would.

Usage: query.py DATABASE SQL_FILE
"""

import sqlite3
import sys
from pathlib import Path

database = sqlite3.connect(sys.argv[1])
for statement in Path(sys.argv[2]).read_text().split(";"):
    for row in database.execute(statement):
        print(*row, sep="|")
