from bellpull.watchdog.alert_sender import AlertDelivery


def test_a_delivery_that_the_first_release_stored_is_read_and_stored_again():
    failure = {"since": "2027-01-13T12:00:00Z", "failures": 2, "cause": "it timed out"}
    old = AlertDelivery.model_validate({"letter": "a1", "delivered": True, "setbacks": {"ntfy": failure}})
    again = AlertDelivery.model_validate_json(old.model_dump_json())
    assert again.alert_id == "a1"
    assert again.failing["ntfy"].failures == 2
