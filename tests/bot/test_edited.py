"""A card that the owner edited elsewhere never reads as if its own text had been approved."""


def test_an_edited_card_and_its_copies_say_so_and_a_late_tap_changes_nothing(chat):
    card = chat.request("Delete a and b", risk="high")
    chat.tap(card, "Approve")
    confirmation = chat.last
    chat.world.call("owner", "decide", id="d1", choice="approve", payload={"description": "Delete a"})
    chat.world.poll()
    for post, label in ((card, "Approve"), (confirmation, "Confirm")):
        toast = chat.tap(post, label)
        assert toast.startswith("d1 is edited.")
        assert post.text.splitlines()[-1].startswith("Above is the draft, which you changed. Edited")
        assert post.labels == []
    assert chat.decision()[0] == "edited"


def test_a_card_shows_its_arguments_whole(chat):
    paths = [f"/data/file-{number}" for number in range(300)]
    payload = {"description": "Delete these", "arguments": {"paths": paths}}
    chat.world.call("worker", "request_action", kind="confirm", target="disk", payload=payload, summary="Tidy")
    shown = "".join(post.text for post in chat.telegram.posts)
    assert all(f'"{path}"' in shown for path in paths)
    assert chat.last.labels == ["Approve", "Reject"]
