from odysseus_web_mcp.text.recent import Recent


def test_the_entry_that_was_stored_longest_ago_goes():
    recent = Recent(2)
    recent.update([("a", 1), ("b", 2), ("a", 3), ("c", 4)])
    assert recent == {"a": 3, "c": 4}


def test_an_entry_that_is_replaced_or_removed_gives_its_room_back():
    recent = Recent(10, 6, len)
    recent.update([("a", "123"), ("a", "456"), ("b", "789")])
    assert recent.pop("a") == "456"
    recent["c"] = "012"
    assert list(recent) == ["b", "c"]
    recent["d"] = "too long"
    assert not recent
