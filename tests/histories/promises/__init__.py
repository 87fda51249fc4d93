"""The checks of the eight promises."""

from tests.histories.promises.acting import AnsweredWhereItArrives, AtMostOnce
from tests.histories.promises.authority import Authority, CodeActs
from tests.histories.promises.delivery import FairShares, NothingLost
from tests.histories.promises.explaining import Reasons, RestingOrBroken

PROMISES = (NothingLost, CodeActs, Authority, AtMostOnce, RestingOrBroken, Reasons, FairShares, AnsweredWhereItArrives)
