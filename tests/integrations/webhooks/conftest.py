from base64 import b64decode

import httpx2
import pytest

from tests.support.site import serving
from tests.support.world import World


class Sender:
    """A sender's token, and a gateway on a virtual clock that listens on loopback."""

    def __init__(self, world, url, client):
        self.world, self.url, self.client = world, url, client
        self.token = world.call("owner", "create_token", name="nas", role="sender")["token"]

    def request(self, method, path, *, token=None, headers=None, **options):
        """The token goes where the path says TOKEN, and otherwise in as Bearer."""
        token = token or self.token
        bearer = {} if "TOKEN" in path else {"Authorization": f"Bearer {token}"}
        return self.client.request(method, path.replace("TOKEN", token), headers=bearer | (headers or {}), **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def notices(self):
        return self.world.call("owner", "notices", source="nas", limit=30)["notices"][::-1]

    def notice(self):
        [only] = self.notices()
        return only

    def files(self, notice):
        listed = self.world.call("owner", "list_attachments", id=notice["id"])["attachments"]
        read = (self.world.call("owner", "read_attachment", id=each["id"]) for each in listed)
        return {each["name"]: b64decode(each["content"]) for each in read}


@pytest.fixture
def sender(sqlite_url, tmp_path):
    world = World(sqlite_url, folder=tmp_path)
    with serving(world) as url, httpx2.Client(base_url=url, verify=False) as client:
        yield Sender(world, url, client)
    world.close()
