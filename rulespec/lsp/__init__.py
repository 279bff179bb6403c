"""The language server: an editor's open files in, answers about them out.

`project` checks the files and `index` says what each name means. Only `server` and `messages` know
the protocol; the rest speak in the compiler's lines and columns.
"""
