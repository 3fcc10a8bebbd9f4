import pytest

from tests.kb.readers.helpers import texts

# A CSV with "/" for each line end, and the last rows that it gives.
TABLES = {
    "no header": ("Mia Holt,Gate A,Tickets/Leo Fry,Gate B,Bags", ["Leo Fry | Gate B | Bags"]),
    "no header, one figure": (
        "Saw,Tools,Steel,Red,12/Rake,Yard,Wood,Tan,9",
        ["Rake | Yard | Wood | Tan | 9"],
    ),
    "no header, single words": ("Mia,Sales,Oslo/Leo,Legal,Rome", ["Leo | Legal | Rome"]),
    "no header, a job": ("Ann,Director,Sales/Raj,Clerk,Legal", ["Raj | Clerk | Legal"]),
    "an empty corner": (",Peru,Cuba/Capital,Lima,Havana/Coin,Sol,Peso", ["Coin | Peru: Sol | Cuba: Peso"]),
    "times as values": ("Monday,9:00,17:00/Friday,9:00,13:00", ["Friday | 9:00 | 13:00"]),
    "times as headers": ("Court,9:00,10:00/North,Ann,Raj", ["Court: North | 9:00: Ann | 10:00: Raj"]),
    "sizes as headers": ("Item,10,50/Mug,$5,$4/Cap,$8,$7", ["Item: Cap | 10: $8 | 50: $7"]),
    "equal headers": ("Task,Aide,Aide/Web,Li,Tom/Bar,Raj,Sue", ["Task: Bar | Aide: Raj | Aide: Sue"]),
    "units": ("Part,Mass,Width/,kg,(mm)/Lid,2,40/Pin,1,3", ["Part: Pin | Mass (kg): 1 | Width (mm): 3"]),
    "groups": (
        "Tour,May,,June,/,Adult,Child,Adult,Child/Cave,8,4,9,5",
        ["Tour: Cave | May Adult: 8 | May Child: 4 | June Adult: 9 | June Child: 5"],
    ),
    "a group beside a single column": (
        "Details,,Money/Item,Room,Price/Fern,Hall,4/Palm,Loft,9",
        ["Details Item: Palm | Details Room: Loft | Money Price: 9"],
    ),
    "transposed": (
        "Name,Mia,Leo/Room,12,14/Phone,555-1000,555-1001",
        ["Name: Leo | Room: 14 | Phone: 555-1001"],
    ),
    "a form": ("Venue,Town hall/Doors,19:00/Tickets,$12", ["Doors: 19:00", "Tickets: $12"]),
    "a form with one colon": ("Instructor:,Dr. Lee/Credits,3/Seats,40", ["Credits: 3", "Seats: 40"]),
    "a form with a titled name": ("Tutor,Prof. Wu/Credits,3/Seats,40", ["Credits: 3", "Seats: 40"]),
    "a header with a colon": ("Name:,Age/Ann,31/Raj,40", ["Name: Raj | Age: 40"]),
    "a program's names": ("givenName,homePort/Ann,Oslo/Raj,Rome", ["givenName: Raj | homePort: Rome"]),
    "German names": ("Fach,Lehrkraft/Kunst,Weber/Sport,Roth", ["Fach: Sport | Lehrkraft: Roth"]),
    "a list": ("Apples/Pears/Plums", ["Apples", "Pears", "Plums"]),
    "sections and a total": (
        "Line,Cost/STAFF,/Wages,90/Tea,5/HALL,/Rent,50/Total,145",
        ["HALL | Line: Rent | Cost: 50", "Line: Total | Cost: 145"],
    ),
    "a record with gaps": ("Name,Dish/Ann,Pie/Bob,/Cy,Soup", ["Name: Bob", "Name: Cy | Dish: Soup"]),
    "a note": ("Land,Rate/Peru,18%/Cuba,10%/,/Source: the tax offices,", ["Source: the tax offices"]),
    "an empty row": ("Item,Qty/Tape,3/Glue,1/,/Paint,some/Nails,90", ["Item: Nails | Qty: 90"]),
    "a title in the margin": ("Prices,,/,Item,Cost/,Sand,4/,Lime,9", ["Item: Lime | Cost: 9"]),
    "side by side": (
        "Cook,Ext,,Van,Seats/Ann,21,,Ford,3/Raj,22,,Fiat,2",
        ["Cook: Raj | Ext: 22", "Van: Ford | Seats: 3", "Van: Fiat | Seats: 2"],
    ),
    "a column for spacing": ("Team,Q1,,Q2,Q3/Red,1,,2,3/Blue,4,,5,6", ["Team: Blue | Q1: 4 | Q2: 5 | Q3: 6"]),
    "stacked, with titles": (
        "North,/Day,Opens/Monday,7:00/,/South,/Day,Opens/Monday,8:00",
        ["North | Day: Monday | Opens: 7:00", "South | Day: Monday | Opens: 8:00"],
    ),
    "stacked, all words": (
        "Role,Holder/Chair,Ann/Clerk,Raj/,/Room,Building/Loft,Mill",
        ["Room: Loft | Building: Mill"],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_value_is_under_its_own_labels_or_none(name):
    source, expected = TABLES[name]
    assert texts("a.csv", source.replace("/", "\n"))[-len(expected) :] == expected


def test_merged_rows_name_those_under_them_only_if_they_are_sections():
    def table(*rows):
        cells = (
            f"<td colspan=2>{row}" if isinstance(row, str) else f"<td>{row[0]}<td>{row[1]}" for row in rows
        )
        return texts("a.html", "<table><tr><th>Time<th>Talk" + "".join(f"<tr>{each}" for each in cells))

    assert table("Day 1", ("9:00", "Bees"), "Lunch", ("13:00", "Soil"), "Day 2", ("9:00", "Figs")) == [
        "Day 1 | Time: 9:00 | Talk: Bees",
        "Lunch",
        "Day 1 | Time: 13:00 | Talk: Soil",
        "Day 2 | Time: 9:00 | Talk: Figs",
    ]
    assert table(("9:00", "Bees"), "Lunch", ("13:00", "Soil"))[-1] == "Time: 13:00 | Talk: Soil"
