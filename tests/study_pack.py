"""A small biology course to study from."""

from datetime import timedelta

from core import clock
from tests.samples import make_pdf

LECTURE = make_pdf(
    [
        "# Lecture 3: The cell\n"
        "A ribosome is a particle that joins amino acids into proteins.\n"
        "A lysosome is a sac of enzymes that digests worn-out parts of the cell.\n"
        "A mitochondrion is an organelle that releases energy from sugar.",
        "# Transport\n"
        "Osmosis is the movement of water across a membrane towards the stronger solution.\n"
        "Diffusion is the spreading of particles from a crowded place to an emptier one.\n"
        "Endocytosis is the swallowing of large particles by folding the membrane inwards.",
    ]
)


def calendar():
    """An essay that is due tomorrow, and an exam in a hundred days."""
    events = (
        f"BEGIN:VEVENT\nUID:{days}\nSUMMARY:{title}\n"
        f"DTSTART:{clock.now() + timedelta(days):%Y%m%dT%H%M00Z}\nEND:VEVENT\n"
        for title, days in (("Cell essay due", 1), ("Final exam", 100))
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n".encode()
