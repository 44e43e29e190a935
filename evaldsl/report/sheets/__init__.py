"""Sets a class's handouts and feedback straight to PDF, since no layout library is quick enough.

It knows the few blocks of a sheet, and text that runs left to right with a glyph for each character.
Other text is WeasyPrint's. The look follows `templates/style.css` and `print.css`.
"""
