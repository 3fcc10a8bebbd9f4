"""One workbook with everything that a sheet can hide or restyle.

samples/club.xls and samples/club.ods are this workbook as LibreOffice saves it:

    python -m tests.kb.readers.sample_workbook > club.xlsx
    soffice --headless --convert-to xls club.xlsx
    soffice --headless --convert-to ods club.xlsx
"""

import sys
from datetime import date
from io import BytesIO

from xlsxwriter import Workbook


def sample_workbook():
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:

        def style(**properties):
            return book.add_format(properties)

        struck = style(font_strikeout=True)
        fees = book.add_worksheet("Fees")
        fees.write_row("A1", ["Class", "Secret A", "Secret B", "Fee", "Secret C", "Note"])
        fees.write_row("A2", ["Yoga", "secret", "secret", "", "secret"])
        fees.write("D2", 1250.5, style(num_format='#,##0.00 "zł"'))
        fees.write_rich_string("F2", "Starts ", struck, "secret ", "10:00")
        fees.write_row("A3", ["Secret hidden", "", "", 1])
        fees.write_row("A4", ["Secret struck", "", "", 2], struck)
        fees.write_row("A5", ["Secret flat", "", "", 3])
        fees.write("A6", "Judo")
        fees.write_rich_string("D6", "$45", style(font_script=1), "1")
        fees.write("F6", "secret", style(num_format=";;;"))
        fees.write("A7", "Swim")
        fees.write("D7", 987654, style(num_format=";;;"))
        fees.write("F7", "þ", style(font_name="Wingdings"))
        fees.write_row("A8", ["Chess", "", "", 5])
        fees.write("F8", "secret", style(font_color="#000000", bg_color="#000000"))
        fees.set_column("B:C", 9, None, {"hidden": True, "level": 1})
        fees.set_column("E:E", 9, None, {"hidden": True})
        fees.set_row(2, None, None, {"hidden": True})
        fees.set_row(4, 0.75)
        fees.write_comment("A2", "secret")
        fees.insert_textbox("H12", "Pay at the desk.")

        hours = book.add_worksheet("Hours")
        hours.merge_range("A1:A2", "Pool", style())
        hours.merge_range("B1:C1", "Season", style())
        hours.write_row("B2", ["From", "Until"])
        for top, name in ((2, "Indoors"), (4, "Outdoors")):
            hours.merge_range(top, 0, top, 2, name, style())
            hours.write(top + 1, 0, "Main")
            hours.write(top + 1, 1, date(2027, top + 1, 1), style(num_format="mmm yyyy"))
            hours.write(top + 1, 2, date(2027, 11, top), style(num_format="dd/mm/yyyy"))

        hidden = book.add_worksheet("Secret sheet")
        hidden.write("A1", "secret")
        hidden.hide()
    return file.getvalue()


if __name__ == "__main__":
    sys.stdout.buffer.write(sample_workbook())
