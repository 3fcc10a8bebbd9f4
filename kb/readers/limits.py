"""How much one file may hold. Each limit is well above real use, and a file past it is refused."""

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_PAGES = 5_000
# 5,000 dense pages hold about this much.
MAX_TEXT_CHARS = 30_000_000
MAX_TABLE_CELLS = 5_000_000
# Of JSON, YAML and tables inside tables.
MAX_NESTING = 100

# Of a zip with the zips inside it, and of the formats that are zips: DOCX, PPTX, XLSX and EPUB.
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ARCHIVE_FILES = 5_000
MAX_ARCHIVE_DEPTH = 3
