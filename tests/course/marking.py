"""Type in the marking form, without a browser."""


def type_in(form, student, question, field, text):
    """Save a mark or a comment for the answer that a fresh page would show."""
    tabs = (q for q in form.state()["questions"] if q["name"] == question)
    answers = [answer for tab in tabs for answer in tab["answers"]]
    (version,) = (answer["version"] for answer in answers if answer["student"] == student)
    assert form.save(student, question, field, text, version) == {}
