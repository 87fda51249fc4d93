"""Sets up logging for the server and the watchdog."""

import logging


def set_up_logging() -> None:
    # Libraries stay at WARNING: below it they log addresses, which hold secrets.
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s", datefmt="%F %T")
    logging.getLogger("bellpull").setLevel(logging.INFO)
