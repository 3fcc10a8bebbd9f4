from core.store import weekly


def test_a_switch_says_whether_it_changed_anything(on_each_database, app):
    post, digest = (weekly.Subscription("slack:T1", "C1", person) for person in ("", "U1"))
    with app.database.write() as connection:
        assert weekly.switch(connection, digest, on=True)
        changes = [weekly.switch(connection, post, on=on) for on in (False, True, True, False, False)]
        assert changes == [False, True, False, True, False]
        assert weekly.list_all(connection) == [digest]
