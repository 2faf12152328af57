"""Excel files for tests."""

import io

import openpyxl


def workbook(change=lambda sheet: None, **sheets):
    made, saved = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(made.worksheets[0])
    made.save(saved)
    return saved.getvalue()
