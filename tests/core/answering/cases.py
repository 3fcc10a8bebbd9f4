"""Small knowledge bases, each with a question and its right reply. They are model-written.

benchmarks/ablation.py asks them too.
"""

# ruff: noqa: E501

import re
from dataclasses import dataclass

from tests.helpers import add_file, ask


@dataclass(frozen=True)
class Case:
    name: str
    files: dict
    question: str
    holds: tuple = ()  # in this order. Without any, the reply is unknown.
    lacks: tuple = ()
    history: tuple = ()
    selected: str | None = None

    def add_to(self, app):
        for filename, text in self.files.items():
            add_file(app, filename, text, kb=self.name)

    def reply(self, app, session="thread"):
        for question in self.history:
            ask(app, question, session, kb=self.name)
        return ask(app, self.question, session, kb=self.name, selected_text=self.selected)

    def is_met_by(self, response):
        if not self.holds:
            return response.status == "unknown"
        text = (response.answer or "").replace("**", "")
        in_order = re.search(".*".join(map(re.escape, self.holds)), text, re.DOTALL)
        return bool(in_order) and not any(words in text for words in self.lacks)


def table(header, rows):
    return "\n".join(f"| {row} |" for row in [header, re.sub(r"[^|]+", "---", header), *rows]) + "\n"


FILLER = "The grounds were laid out in the last century, and the paths are kept by volunteers from the town. "
SCHEDULE = "# Schedule\n\n" + table(
    "Date | Topic | Notes",
    [
        f"{month} {day} | {topic} | "
        + (f"Quiz {n // 10 + 1}" if n % 10 == 3 else "Read the notes for this topic")
        for n, (month, day, topic) in enumerate(
            (month, day, f"Part {day} of the {month} material")
            for month in ("Feb", "Mar", "Apr", "May")
            for day in range(1, 29, 3)
        )
    ],
)
STEPS = "# Access\n\n## Setting up the VPN\n\nFollow these steps:\n\n" + "".join(
    f"{n}. {step}, and wait until the screen confirms it before you go on, which may take a minute or two.\n"
    for n, step in enumerate(
        [
            *("Download the VPN client", "Run the installer", "Restart the laptop", "Open the client"),
            *(
                "Enter the gateway's name",
                "Sign in",
                "Approve the prompt on your phone",
                "Pick the office profile",
            ),
            *("Accept the certificate", "Press Connect"),
        ],
        1,
    )
)
LEAVE = """# Leave

## Holidays

Everyone gets 25 days of paid time off a year.

## Sickness

Tell your manager before 10:00 on the first day of an illness.

## Parking

A parking permit costs 30 euros a month.
"""
HOMEWORK = """# CS200

## Homework 2

Homework 2 is due on 3 March. It is worth 7% of the grade.

## Homework 5

Homework 5 is due on 28 April. It is worth 12% of the grade.

## The final

The final is on 20 May in Hall C.
"""
ERRORS = """# Help

## KeyError: 'PLOT_HOME'

Set the variable PLOT_HOME to your data folder and start again.

## Files and lines

Keep each module in its own file under site-packages, and call main on the last line of the file.
"""
TRACEBACK = (
    "Traceback (most recent call last):\n"
    + '  File "/usr/lib/site-packages/module/main.py", line 12, in main\n    call(last_line)\n' * 20
    + "KeyError: 'PLOT_HOME'"
)

TERMS = """# Hall hire

3.1 Bookings are made at the desk, subject to clause 3.2.

3.2 The deposit is returned within ten days. Damage under clause 5.1 is taken off it.

(a) Keys count as damage.

3.3 Music stops at midnight.

5.1 The hirer pays for breakages.
"""
BYLAWS = """# Bylaws

## Article I Name

The club is called the Harbour Rowers.

## Article II Members

Anyone over sixteen may join.

1. Juniors need a parent's consent.
2. Guests row twice at most.

## Article III Money

### 3.1 Dues

They are paid in March.

### 3.2 Audit

Two members check the books.
"""
LAB = """# Lab

## Air

The CO₂ alarm sounds at 1,500 ppm. The O₂ alarm sounds at 19%.

## Scales

A reading of 10⁻³ is ordinary. A reading of 10⁻⁶ means that the sensor is dry.

## Rent

Bench space costs $45¹ per m². Cold storage costs $80 per m³.
"""
EXAM = "# Exam\n\n☑ A dictionary is allowed\n\n☐ Calculators are allowed. Spare batteries are too.\n"

CASES = [
    Case(
        "the next clause",
        {"hire.md": TERMS},
        "what about 3.3?",
        ("Music",),
        ("deposit",),
        ("What does clause 3.2 say?",),
    ),
    Case(
        "a clause",
        {"hire.md": TERMS},
        "What does clause 3.2 say?",
        ("3.2 The deposit", "Keys"),
        ("Music", "desk"),
    ),
    Case(
        "a clause and a subject",
        {"hire.md": TERMS},
        "When is the deposit returned under clause 3.2?",
        ("ten days",),
    ),
    Case("no such clause", {"hire.md": TERMS}, "What does clause 3.7 say?"),
    Case(
        "an article", {"bylaws.md": BYLAWS}, "what is Article 2 about", ("Members", "sixteen"), ("Harbour",)
    ),
    Case("an item is no chapter", {"bylaws.md": BYLAWS}, "what is chapter 2 about"),
    Case("an article in parts", {"bylaws.md": BYLAWS}, "what's in article III", ("March", "books")),
    Case(
        "a clause of one of two files",
        {"bylaws.md": BYLAWS, "hire.md": TERMS},
        "What does section 3.2 of the bylaws say?",
        ("books",),
        ("deposit",),
    ),
    Case(
        "an open task",
        {"todo.md": "# Release\n\n- [x] Design\n- [ ] Documentation\n", "hire.md": TERMS},
        "Is the documentation done?",
        ("☐ Documentation", "not ticked"),
    ),
    Case("a typed subscript", {"lab.md": LAB}, "When does the CO2 alarm sound?", ("1,500",)),
    Case("a typed power", {"lab.md": LAB}, "What does 10^-6 mean?", ("10⁻⁶", "dry")),
    Case("a typed unit", {"lab.md": LAB}, "What is the cost per m2?", ("$45¹",)),
    Case("an empty box", {"exam.md": EXAM}, "Are calculators allowed in the exam?", ("☐ Calc", "not ticked")),
    Case(
        "sentence in long prose",
        {"park.md": f"{FILLER * 4}The gates close at dusk in winter. {FILLER * 4}"},
        "When do the gates close?",
        ("…", "dusk", "…"),
        (FILLER * 3,),
    ),
    Case(
        "short sentence with its neighbours",
        {"park.md": f"{FILLER * 3}The tea house stands by the lake. It seats forty guests. {FILLER * 3}"},
        "How many guests does the tea house seat?",
        ("tea house", "forty"),
    ),
    Case(
        "procedure across passages",
        {"vpn.md": STEPS},
        "how do i set up the vpn",
        ("Follow these steps", *(f"{n}. " for n in range(1, 11))),
        ("…", " of 10"),
    ),
    Case(
        "list after its lead-in",
        {
            "kit.md": "# Kit\n\nWe lend four kinds of camera. Each has a bag.\n\n- Compact\n- Mirrorless\n- Film\n- Action\n\n# Returns\n\nReturn loans at the desk."
        },
        "what kinds of camera can i borrow",
        ("four kinds", "- Compact", "- Action"),
    ),
    Case(
        "item of an inner list",
        {
            "it.md": "# Devices\n\n1. Staff may not use any of these for work:\n"
            + "".join(
                f"    - {name} devices, whether bought by the firm or brought from home by a member of staff\n"
                for name in (
                    "Alder",
                    "Birch",
                    "Cedar",
                    "Damson",
                    "Elm",
                    "Fir",
                    "Gorse",
                    "Hazel",
                    "Ivy",
                    "Juniper",
                    "Larch",
                    "Maple",
                )
            )
            + "2. Ask the help desk when in doubt."
        },
        "can i use a Larch device for work",
        ("may not use", "Larch", " of 14 items"),
    ),
    Case(
        "steps as subsections",
        {
            "pots.md": "# Studio\n\n## Washing brushes\n\n### Step 1\n\nRinse in cold water.\n\n### Step 2\n\nRub with soap.\n\n### Step 3\n\nDry them flat.\n\n## Keys\n\nKeys hang by the door."
        },
        "what are the steps for washing brushes",
        ("Rinse", "Rub", "Dry them"),
        ("Keys",),
    ),
    Case(
        "rows of two people",
        {"desks.md": table("Name | Desk", ["Ida Wu | 4", "Tom Ng | 7", "Eva Roth | 9"])},
        "which desk do Ida Wu and Eva have",
        ("Ida Wu", "Eva Roth"),
        ("Tom",),
    ),
    Case(
        "amount after a verb",
        {
            "pool.md": "# Pool\n\n## Guests\n\nBring 2 guests at most; more are turned away.\n\n## Caps\n\nCaps are required."
        },
        "can i bring 3 guests",
        ("2 guests",),
    ),
    Case(
        "amount as a bound",
        {
            "app.md": "# App\n\n## Needs\n\nThe app works with Android 11 or newer.\n\n## Login\n\nUse your staff number."
        },
        "does the app work with Android 14",
        ("Android 11",),
    ),
    Case(
        "amount in mid-sentence",
        {
            "shop.md": "# Shop\n\n## Discounts\n\nGroups that book 10 tickets get a discount of 5%.\n\n## Hours\n\nWe open at nine."
        },
        "discount to book 12 tickets?",
        ("5%",),
    ),
    Case(
        "three editions",
        {
            f"fares-{year}.md": f"# Fares {year}\n\nThe ferry fare is ${year - 2020}."
            for year in (2023, 2024, 2025)
        },
        "how much is the ferry fare",
        ("differ", "$5", "$4", "$3"),
    ),
    Case(
        "edition with a not",
        {
            "rules-2025.md": "# Rules\n\nBicycles are not allowed in the hall.",
            "rules-2020.md": "# Rules\n\nBicycles are allowed in the hall.",
        },
        "are bicycles allowed in the hall",
        ("differ", "not allowed", "are allowed"),
    ),
    Case(
        "same time in two spellings",
        {"a.md": "The desk closes at 4:30.", "b.md": "The desk closes at 4:30 pm."},
        "when does the desk close",
        ("4:30",),
        ("differ",),
    ),
    Case(
        "another day of the same thing",
        {
            "news.md": "# News\n\nThe essay is due tomorrow.",
            "dates.md": table("Date | Event", ["3 May | Essay topics released", "9 June | Picnic"]),
        },
        "when is the essay due",
        ("tomorrow", "counts from"),
        ("3 May",),
    ),
    Case(
        "usual time beside a one-off",
        {
            "cafe.md": "# Cafe\n\n## Hours\n\nThe cafe opens at 8am.\n\n## Works\n\nThe cafe will open late on 12 May."
        },
        "when does the cafe open",
        ("8am",),
    ),
    Case(
        "error by its name",
        {
            "faq.md": "# FAQ\n\n## Packages\n\nIf you get ImportError, switch the virtual environment on.\n\n## Wifi\n\nThe wifi is called Guest."
        },
        TRACEBACK.replace("KeyError: 'PLOT_HOME'", "ImportError: cannot import name 'Grid' from 'tiles'"),
        ("virtual environment",),
    ),
    Case(
        "error of Node",
        {
            "faq.md": "# FAQ\n\n## Packages\n\nRun npm install when Node says Cannot find module.\n\n## Loader\n\nNode's internal modules are loaded by the loader."
        },
        "what is this",
        ("npm install",),
        selected="Error: Cannot find module 'left-pad'\n"
        + "    at Module._load (node:internal/modules/cjs/loader:922:27)\n" * 25,
    ),
    Case(
        "another error of that name",
        {"help.md": ERRORS},
        TRACEBACK[:205] + "ZeroDivisionError: division by zero",
    ),
    Case(
        "address is no file",
        {
            "it.md": "# IT\n\n## Phishing\n\nForward phishing mail to the help desk.\n\n## Wifi\n\nThe wifi is called Guest."
        },
        "where do I forward phishing mail from shop.com",
        ("help desk",),
    ),
    Case(
        "person in the last answer",
        {
            "courses.md": "CS101 is taught by Grace Hopper. CS202 is taught by Alan Turing.",
            "staff.md": "# Alan Turing\n\nHis office is Room 8.\n\n# Grace Hopper\n\nHer office is Room 314.",
        },
        "Where is her office?",
        ("Room 314",),
        ("Room 8",),
        ("Who teaches CS101?",),
    ),
    Case(
        "and another", {"cs.md": HOMEWORK}, "and 2?", ("3 March",), ("28 April",), ("when is homework 5 due",)
    ),
    Case("and after a refusal", {"leave.md": LEAVE}, "and the cost?", history=("is there a gym",)),
    Case(
        "off the topic in a thread",
        {"cs.md": HOMEWORK},
        "Is it raining in Paris?",
        history=("when is homework 5 due",),
    ),
    Case(
        "long list",
        {
            "kit.md": "# Packing\n\nPack these for the trip:\n\n"
            + "".join(
                f"- Parcel {letter}, wrapped in paper and marked with your name\n"
                for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
            )
        },
        "list everything i should pack for the trip",
        ("Parcel A", "Parcel Z"),
        (" of 26",),
    ),
    Case(
        "another name",
        {"keys.md": "# Storage\n\nYou can bring your own keys to encrypt data in Orion."},
        "can i bring my own keys to encrypt data in Pegasus",
    ),
    Case(
        "named file of one word",
        {"north.md": "The office opens at 8.", "south.md": "Doors open at 10."},
        "When does the office open in south.md?",
        ("10",),
        ("8",),
    ),
    Case(
        "list before its sentence",
        {
            "lab.md": f"# Lab 1\n\n{FILLER * 5}\n\nTake three readings:\n\n- voltage\n- current\n- heat\n\nPlot each of these against time in a line graph.\n\n{FILLER * 2}"
        },
        "What kind of graph is plotted against time?",
        ("voltage", "line graph"),
    ),
    Case(
        "all matching rows",
        {"schedule.md": SCHEDULE},
        "when are the quizzes",
        ("Feb 10", "Mar 10", "Apr 10", "May 10", "4 of 40 rows"),
        (" | ",),
    ),
    Case(
        "too many rows",
        {
            "stock.csv": "Item,Shelf\n"
            + "".join(f"Crate of spare parts {n},{('North', 'South')[n % 2]}\n" for n in range(300))
        },
        "List all items on the North shelf",
        ("parts 0 ", "parts 2 ", " of 150 matching rows"),
        ("South",),
    ),
    Case(
        "numbered rows",
        {
            "course.md": "# Course\n\n## Lab schedule\n\n"
            + table("# | Due", ["1 | 4 Feb", "2 | 11 Feb", "3 | 25 Feb"])
            + "\n## Labs\n\nLabs are handed in online."
        },
        "when is lab 2 due",
        ("11 Feb",),
        ("25 Feb",),
    ),
    Case(
        "answer in a heading",
        {
            "essay.md": "# Essay 1\n\n## Deadline: 12 June, noon\n\nWrite about a city that you know well.\n\n## Length\n\nFive pages."
        },
        "when is essay 1 due",
        ("12 June",),
    ),
    Case(
        "formula and address",
        {
            "stats.md": "# Precision\n\nPrecision is $\\frac{TP}{TP+FP}$, as [the notes](https://notes.example/statistics/classification/precision-and-recall) show."
        },
        "what is precision",
        ("TP/(TP+FP)", "[notes.example]("),
        ("$", "\\frac", " (https"),
    ),
    Case(
        "quantity is no label",
        {
            "gym.md": "# Gym\n\n## Bookings\n\nMembers who cancel 3 or more sessions pay a fee of 5 euros.\n\n## Towels\n\nTowels are free."
        },
        "what happens if i cancel 4 sessions",
        ("fee of 5",),
    ),
    Case(
        "counted noun is no label",
        {
            "hr.md": "# Hours\n\n## Overtime\n\nStaff who work 40 hours in a week get overtime for the rest.\n\n## Breaks\n\nLunch is an hour."
        },
        "Is there overtime after work 45 hours in a week?",
        ("get overtime",),
    ),
    Case(
        "version within a version",
        {
            "setup.md": "# Setup\n\n## Runtime\n\nThe project needs Node 20.11 to build.\n\n## Editor\n\nAny editor will do."
        },
        "does the project need node 20?",
        ("Node 20.11",),
    ),
    Case("another number", {"cs.md": HOMEWORK}, "When is homework 3 due?"),
    Case("short form", {"cs.md": HOMEWORK}, "hw5 due date?", ("28 April",), ("3 March",)),
    Case(
        "another kind",
        {
            "hr.md": "# Claims\n\nThe Travel Claim is due on 9 June at noon.\n\n# Training\n\nTraining takes place on Fridays."
        },
        "when is the training claim due",
    ),
    Case(
        "name in lower case",
        {"hr.md": "# Holidays\n\nStaff in Ontario have ten public holidays.\n\n# Pay\n\nPay comes monthly."},
        "how many public holidays do staff in quebec have",
    ),
    Case(
        "named file",
        {"north.md": "The office opens at 8.", "south office.md": "The office opens at 10."},
        "According to South Office.md, when does the office open?",
        ("10",),
        ("8",),
    ),
    Case(
        "named file is silent",
        {"north.md": "The manager is Ada Obi.", "south.md": "The office opens at 10."},
        "who is the manager in south.md",
    ),
    Case("named file is absent", {"north.md": "The manager is Ada Obi."}, "Who is the manager in west.md?"),
    Case(
        "file named by its title",
        {
            "physics-syllabus.md": "# Syllabus\n\nThe textbook is The Art of Waves by Ito.",
            "art-syllabus.md": "Bring pencils and a sketch pad to each class.",
        },
        "what is the textbook in the art syllabus",
    ),
    Case(
        "file as the subject",
        {
            "setup.md": "# Setup\n\nThe packages are listed in requirements.txt.\n\n# Help\n\nAsk on the forum."
        },
        "what is listed in requirements.txt",
        ("packages",),
    ),
    Case(
        "two editions",
        {
            "fees-2025.md": "# Fees 2025\n\nUpdated: 2025-02-01\n\n## Lockers\n\nLockers are 15 euros per term.",
            "fees-2022.md": "# Fees 2022\n\nUpdated: 2022-03-01\n\n## Lockers\n\nA locker costs 8 euros a term.",
        },
        "How much does a locker cost?",
        ("differ", "1 February 2025", "15 euros", "1 March 2022", "8 euros"),
    ),
    Case(
        "two editions without figures",
        {
            "travel-v1.md": "# Travel\n\n## Trains\n\nStaff travel in second class.",
            "travel-v2.md": "# Travel\n\n## Trains\n\nStaff travel in first class.",
        },
        "Which class do staff travel in on trains?",
        ("differ", "first class", "second class"),
    ),
    Case(
        "later announcement",
        {
            "syllabus.md": "# Exams\n\nThe midterm exam is on 14 March.",
            "news.md": "# News\n\nThe midterm exam has moved to 21 March.",
        },
        "When is the midterm exam?",
        ("differ", "21 March", "14 March"),
    ),
    Case(
        "editions that agree",
        {
            "fees-2025.md": "# Fees\n\n## Lockers\n\nA locker costs 8 euros a term.",
            "fees-2022.md": "# Fees\n\n## Lockers\n\nA locker costs 8 euros a term.",
        },
        "How much does a locker cost?",
        ("8 euros",),
        ("differ", "[2]"),
    ),
    Case(
        "siblings do not disagree",
        {
            "lab1.md": "# Lab 1\n\n## Marks\n\nThe lab is worth 10 points.",
            "lab2.md": "# Lab 2\n\n## Marks\n\nThe lab is worth 20 points.",
        },
        "How many points is lab 2 worth?",
        ("20 points",),
        ("differ", "10 points"),
    ),
    Case(
        "real date",
        {
            "week3.md": "# Week 3\n\nReminder: the essay is due on Saturday.",
            "dates.md": "# Key dates\n\n" + table("What | When", ["Essay | 9 March", "Exam | 2 May"]),
        },
        "when is the essay due",
        ("9 March",),
        ("Saturday",),
    ),
    Case(
        "no real date",
        {"2025-03-06-news.md": "# News\n\nThe essay is due tomorrow."},
        "when is the essay due",
        ("tomorrow", "6 March 2025"),
    ),
    Case(
        "every week",
        {"hr.md": "# Timesheets\n\nTimesheets are due on Friday of each week."},
        "when are timesheets due",
        ("Friday",),
        ("written",),
    ),
    Case(
        "traceback",
        {"help.md": ERRORS},
        "what does this mean?",
        ("Set the variable",),
        ("own file",),
        selected=TRACEBACK,
    ),
    Case(
        "traceback as the question",
        {"help.md": ERRORS},
        TRACEBACK[:205] + "KeyError: 'PLOT_HOME'",
        ("Set the variable",),
        ("own file",),
    ),
    Case(
        "greeting",
        {"leave.md": LEAVE},
        "Hi everyone, does anyone know how much a parking permit is? Thanks in advance!",
        ("30 euros",),
    ),
    Case("typo", {"leave.md": LEAVE}, "how much is a parknig permit", ("30 euros",)),
    Case(
        "two parts",
        {"leave.md": LEAVE},
        "How much is a parking permit, and how many days off does everyone get?",
        ("30 euros", "25 days"),
    ),
    Case(
        "one part of two",
        {"leave.md": LEAVE},
        "How much is a parking permit, and who runs the canteen?",
        ("30 euros", "no answer to “who runs the canteen?”"),
    ),
    Case(
        "pronoun", {"cs.md": HOMEWORK}, "how much is it worth", ("12%",), ("7%",), ("when is homework 5 due",)
    ),
    Case(
        "lead-in before a new subject",
        {"cs.md": HOMEWORK},
        "wait what about the final",
        ("20 May",),
        (),
        ("when is homework 5 due",),
    ),
    Case(
        "the same of a thing that is not there",
        {"cs.md": HOMEWORK},
        "when is the essay due",
        history=("when is homework 5 due",),
    ),
    Case(
        "the worth of a thing that is not there",
        {"cs.md": HOMEWORK},
        "how much is the quiz worth",
        history=("when is homework 2 due",),
    ),
    Case(
        "after a refusal",
        {"cs.md": HOMEWORK},
        "how much is it worth",
        history=("when is homework 5 due", "when is the field trip"),
    ),
    Case(
        "after a refused follow-up",
        {"cs.md": HOMEWORK},
        "how much is it worth",
        ("12%",),
        (),
        ("when is homework 5 due", "who painted it"),
    ),
    Case(
        "a summary",
        {
            "lecture-4.md": "# Lecture 4\n\n## Break\n\n(Five minutes)\n\n## Trees\n\nA tree has a root and leaves."
        },
        "summarise lecture 4",
        ("A tree has a root and leaves",),
        ("Five minutes",),
    ),
]
