"""Masks the secrets in text that leaves by a channel.

The owner approves commands from masked text, and whoever wrote the text may want to hide something in it. So a mask
never covers a shell operator, a substitution, a path or a host. Every search is bounded or possessive, which keeps
the time linear. A group is made atomic, `(?>(?:…)+)`, since Python before 3.11.5 mismatches a possessive one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise

from bellpull.core.text.display import cut
from bellpull.core.text.hinted_search import HintedSearch
from bellpull.core.text.key_shapes import KEY_SHAPES, PRIVATE_KEY_LABEL

# No markup reads it as its own, and no shell as syntax.
MASK = "•••"

Span = tuple[int, int]

# Colour codes, and the backslashes of Markdown's escapes. A reader sees neither.
_INVISIBLE = re.compile(r"(\x1b\[[0-9;]{0,20}m|\\(?=[_*~.=:@+#!-]))")
# Every secret that is recognised has one of these in it or beside it. Most messages have none, and skip the searches.
_MORE_THAN_WORDS = re.compile(r"[^\w\s,.!?]|\S{16}|bearer|authorization", re.I)

_DOLLAR = r"\$(?![({'\"]|[A-Z_]{3})"
_BARE_VALUE = re.compile(
    rf"(?>(?:[^\s'\"`;|&<>(){{}}\\$,@•，。]|{_DOLLAR}|@(?![\w-]{{1,63}}\.\w+[/:])|,(?![\w.-]{{1,40}}[=:]))+)"
)
_QUOTED_VALUE = re.compile(r"(\\?['\"])((?>(?:(?!\1)[^\n•]){1,300}))\1")
_PIECE = re.compile(r"[^;|&<>(){}\\'\"]+")
_SUBSTITUTION = re.compile(r"`|\$[({]|\$[A-Z_]{3}")
_PASSPHRASE = re.compile(r"\w[\w!?@#%^+=,:'-]*+(?>(?: \w[\w!?@#%^+=,:'-]*+)+)\.?")
_COMMAND_OR_FILE = re.compile(r"[A-Z]?[a-z][a-z_-]*+\d*$|.*[/~=.]")
_IDENTIFIER = re.compile(r"(?>(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[_.-])+)(?:\[.*)?|[^\x00-\x7f]+")
# Code that fetches a value. A bare value ends at a quote, so `os.environ["X"]` is seen as `os.environ[`.
_LOOKUP = re.compile(r"[\w.]++\[|(?:process\.env|import\.meta\.env|os\.environ|settings|config|self|args)[.\[].*")
_REFERENCE = re.compile(r"\$[A-Za-z_]|%\w+%$|\[\w*\]?$|[a-z][a-z0-9+]{1,20}://|(?:env|file|id|src)[:=]")
_PATH = re.compile(r"~|\.{0,2}/|[A-Za-z]:(?:/|$)|[\w.-]++/[\w./-]*+$|[\w-]++\.(?:txt|json|pem|key|env|ya?ml|sh|py)$")
_NOT_A_VALUE = re.compile(
    r"true|false|yes|no|on|off|none|null|nil|unset|empty|required|optional|missing|invalid|incorrect|expired|changed"
    r"|ok|str|string|to|is|and|or|for|the|a|in|if|with|was|flag|option|argument|token|include|same-origin|[01]",
    re.I,
)

_NAME = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]++)(?:\\?['\"]\]?|\*\*|`)?(?P<sign>=(?!=)| {1,20}:?= {1,3}| ?:(?:\*\*)?[ \t]{0,20}| +)",
    re.ASCII,
)
_NAME_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = (
    r"(?:password|passwd|passphrase|secret|token|_(?:ssh|db|store|key|pg)?pass|_pwd?|_credentials?|_auth|_pat"
    r"|(?:api|access|secret|private|signing|encryption|master|license|auth|app|account|admin|subscription)_?key)"
)
# Each name that may be a secret's holds one of these.
_NAME_HINTS = "pass pw secret token credential auth pat key sig"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}$")
_PASSWORD_NAME = re.compile(r"(?:password|passwd|passphrase|._pass|_pwd)$")
# Secret only if the value looks random, as in STRIPE_KEY or TOKEN_STAGING.
_DOUBTFUL_NAME = re.compile(rf"{_SECRET_WORD}_|._key$|_sig$|_amz_signature$")
_HARMLESS_NAME = re.compile(
    r"_(?:id|name|file|path|dir|url|uri|arn|hash|sha|digest|version|type|at|ref)$"
    r"|_(?:public|pub|cache|primary|foreign|sort|partition|idempotency|object|s|host|ssh|gpg)_key$"
    r"|^_(?:no|ask|with|show|prompt|use|skip)_"
)
_RUN_VARIABLE = re.compile(r"(?<![^\s;|&(/@])(?<!-p )(?<!word )(?<!oken )(?<!arer )(?<!echo )\"?\$\{?(\w++)")

_URL_USER = re.compile(
    r"://(?>(?P<web>(?<=http://)|(?<=https://))?)(?P<user>[^\s/:@'\"`;|&<>()$?#\\]{0,200}+)(?:@[\w.-]{1,100}+(?=:))?"
    # Digits and then a slash are a port and a path, so what stands before them is the host.
    r"(?::(?!\d*+[/?#\\])(?P<password>[^\s@'\"`•]{1,300}+"
    # A password may hold an @, but what follows one may also be the host and then a path, query or fragment.
    r"(?:@(?:[\w!$%*+=^~.:-]{0,100}+|(?(web)(?!)|[\w!$%*+=^~#?-]{1,100}+))(?=@)){0,5}))?@"
)
_AUTH_HEADER = re.compile(
    r"authorization\\?['\"]?\]? ?[:=,] {0,3}\\?['\"]?(?:bearer|basic|token|bot|apikey|key|negotiate|ntlm|oauth) +", re.I
)
_BEARER = re.compile(r"\bbearer +|authorization\\?['\"]? ?[:=] {0,3}(?:\w{1,20} )?", re.I)
_COOKIES = re.compile(r"\bcookie: ?((?:[\w.-]{1,80}=[\w%+/=.:-]{0,4000}+(?:; ?)?){1,50})", re.I)
_COOKIE = re.compile(r"=([^;]{8,})")
_ARGUMENTS = r"(?![\w/.-])(?:[^\n;|&(`]|(?<=\\)\n){0,300}?\s"
_PASSWORD_FLAG = re.compile(
    rf"\b(?:(?:mysql\w{{0,10}}|mariadb(?:-\w{{1,10}})?|7za?|(?:un)?rar){_ARGUMENTS}-p(?!\d+:\d|(?:rint|erm|ath|rune)\b)"
    rf"|(?:(?:docker|podman|oc|az|registry) login|mongo\w{{0,8}}){_ARGUMENTS}-p +(?!\d{{2,5}}\b)"
    rf"|sshpass +-p *|redis-cli{_ARGUMENTS}-a +|(?:sqlcmd|(?:un)?zip){_ARGUMENTS}-P +|ldap\w{{3,8}}{_ARGUMENTS}-w +"
    rf"|(?:curl|https?|xh){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]|--auth[ =])"
    r"['\"]?[\w.@+${}-]{0,100}:"
    r"|pass(?:in|out|word)? pass:|(?i:identified by|(?:with|encrypted|login) password) +(?=['\"]))"
)
# An option, or one of the words that stand for one.
_FLAG_HINTS = r"-(?<!\w-) pass identified"
# For these programs `--password` takes no value after a space, so the next word is the database.
_PROMPTING_FLAG = re.compile(rf"\b(?:psql|pg_\w{{1,10}}|mysql\w{{0,10}}){_ARGUMENTS}--password +(?=[a-z_]++(?!\S))")

_SLUG = re.compile(r"sk(?:-[a-z]{1,12}\d?){3,}")
_KEY_FENCE = re.compile(rf"-----(BEGIN|END) {PRIVATE_KEY_LABEL}")
_BASE64 = re.compile(r"(?<!\\)[A-Za-z0-9+/]++={0,2}")
_LINE_BREAK = re.compile(r"(?:\\r|\\n|\s|(?<=\n)[│>-]){1,40}")


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`. Call it before cutting text: half a secret is not recognised."""
    if not _MORE_THAN_WORDS.search(text):
        return text
    parts = _INVISIBLE.split(text)
    seen = "".join(parts[::2])
    # Where each unseen part stood in `seen`, and how many characters had been dropped by then.
    places, dropped = list(accumulate(map(len, parts[:-1:2]))), [0, *accumulate(map(len, parts[1::2]))]
    kept, done = [], 0
    for start, end in sorted([*_known_keys(seen), *_private_keys(seen), *_in_urls(seen), *_labelled(seen)]):
        first, last = start + dropped[bisect_right(places, start - 1)], end + dropped[bisect_right(places, end - 1)]
        if first >= done:
            kept += [text[done:first], MASK]
        done = max(done, last)
    return "".join([*kept, text[done:]])


def cut_safely(text: str, most: int) -> str:
    """Shorten text that is stored now and masked later. It is masked at once only if the cut would spoil that."""
    if len(text) <= most:
        return text
    short, masked = cut(text, most), mask(text)
    return short if masked.startswith(mask(short[:-1])) else cut(masked, most)


def excerpt_safely(text: str, most: int) -> str:
    """Like `cut_safely`, on one line."""
    return cut_safely(" ".join(text.split()), most)


def _known_keys(text: str) -> Iterator[Span]:
    for shape in KEY_SHAPES.values():
        for found in shape.finditer(text):
            start, end = found.span(found.lastindex or 0)
            is_host = text.endswith("://", 0, start) and not text.startswith(("@", ":"), end)
            if not is_host and not _SLUG.fullmatch(text, start, end):
                yield start, end


def _private_keys(text: str) -> Iterator[Span]:
    """The base64 next to a private key's BEGIN or END line. Anything else between the two stays readable."""
    fences = list(_KEY_FENCE.finditer(text))
    for before, after in pairwise([None, *fences, None]):
        if not ((before and before[1] == "BEGIN") or (after and after[1] == "END")):
            continue
        body: Span | None = None
        for line in _BASE64.finditer(text, before.end() if before else 0, after.start() if after else len(text)):
            follows = body is not None and _LINE_BREAK.fullmatch(text, body[1], line.start())
            capitals = sum(map(str.isupper, line[0])) / len(line[0])
            long = (len(line[0]) >= 16 and capitals >= 0.15) or (len(line[0]) >= 32 and "/" not in line[0])
            if body and follows and (long or line[0].endswith("=") or (len(line[0]) % 4 == 0 and capitals >= 0.15)):
                body = body[0], line.end()
            elif long:
                yield from [body] if body else []
                body = line.span()
        yield from [body] if body else []


def _in_urls(text: str) -> Iterator[Span]:
    for found in _URL_USER.finditer(text):
        if len(found["user"]) >= 20 and found["user"].isalnum() and _is_random(found["user"]):
            yield found.span("user")
        if (password := found["password"]) and "://" not in password and not _REFERENCE.match(password):
            yield from _maskable_parts(text, *found.span("password"))


def _labelled(text: str) -> Iterator[Span]:
    """The values of auth headers, password flags and secret-named variables."""
    search = HintedSearch(text)
    flags = list(search.in_lines(_PASSWORD_FLAG, _FLAG_HINTS))
    for labels in (search.in_lines(_AUTH_HEADER, "author"), flags, search.in_lines(_BEARER, "author bearer")):
        done = 0
        for found in labels:
            if found.end() >= done and (span := _value_at(text, found.end())):
                value, done = text[slice(*span)], span[1]
                sure = found.re is not _BEARER or (
                    " " not in value and len(value) >= 8 and not _IDENTIFIER.fullmatch(value)
                )
                if (sure or (" " not in value and len(value) >= 24)) and _may_be_secret(text, span):
                    yield from _maskable_parts(text, *span)
    for found in search.in_lines(_COOKIES, "cookie"):
        yield from (each.span(1) for each in _COOKIE.finditer(text, *found.span(1)) if _is_random(each[1]))
    yield from _named(text, search, flags)


def _named(text: str, search: HintedSearch, flags: list[re.Match[str]]) -> Iterator[Span]:
    run = {found[1] for found in search.in_lines(_RUN_VARIABLE, r"\$")}
    databases = {found.end() for found in search.in_lines(_PROMPTING_FLAG, "--password")}
    # In `mysql -psecret shop` the flag is `-p`, not `-psecret`.
    glued = {found.end() - len("-p") for found in flags if found[0].endswith("-p")}
    # A log has the same few names on every line.
    done, secret_name = 0, cache(_secret_name)
    for found in search.at_names(_NAME, _NAME_HINTS):
        if (name := secret_name(found["name"][-80:])) is None or found.start() in glued:
            continue
        certain = _SECRET_NAME.search(name)
        if found.end() < done or found.end() in databases or not (span := _value_at(text, found.end(), found["sign"])):
            continue
        value = text[slice(*span)]
        # A variable that the command then runs, or acts on, is its structure or its target.
        acted_on = found["name"] in run and re.fullmatch(r"[a-z][a-z0-9]*+[. -].*|[a-z]+", value)
        fits = _is_secret_value(text, found, name, span) if certain else len(value) >= 16 and _is_random(value)
        if fits and not acted_on and _may_be_secret(text, span):
            done = span[1]
            yield from _maskable_parts(text, *span)
        elif len(value) > 300:
            done = span[1] - 300


def _secret_name(written: str) -> str | None:
    """The name in the form `_api_key`, if its value may be a secret."""
    name = "_" + "_".join(_NAME_WORDS.findall(written)).lower()
    suspect = _SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name)
    return name if suspect and not _HARMLESS_NAME.search(name) else None


def _is_secret_value(text: str, label: re.Match[str], name: str, span: Span) -> bool:
    """Whether the value after a secret's name is the secret, and not prose, code or a one-time code."""
    value, sign, is_flag = text[slice(*span)], label["sign"].strip(), label["name"].startswith("-")
    is_password, quoted = bool(_PASSWORD_NAME.search(name)), text[span[0] - 1] in "'\""
    if not sign and not is_flag:
        return name.count("_") > 1 and len(value) >= 16 and _is_random(value)
    before = text[max(0, label.start() - 20) : label.start()]
    is_header = label["name"].lower().startswith("x-")
    if label["sign"] == ":" and text[label.end("name")] == ":" and not (quoted or is_header):
        # With no space it is rather an image and its tag, a host and its path, or a URL's user.
        return is_password and not before.endswith(("/", ":")) and not value.isdigit() and ":" not in value
    if re.fullmatch(r"\d{1,8}|\d{3}[ -]\d{3}", value):
        return is_password and not re.search(r"one.?time", before.lower() + name)
    if name in ("_pass", "_auth", "_pat") and not is_flag:
        return (label["sign"] == "=" or quoted) and not _IDENTIFIER.fullmatch(value)
    if (text.startswith("(", span[1]) or _LOOKUP.fullmatch(value)) and _IDENTIFIER.fullmatch(value):
        return False
    if (
        name[1:] == label["name"]
        and text.startswith((", ", ")"), span[1])
        and re.fullmatch(r"[a-z]+[._][a-z._]+", value)
    ):
        return False  # An argument in code.
    if is_flag or is_header or quoted or label["sign"] == "=":
        return not value.startswith("-") or bool(sign)
    if not _IDENTIFIER.fullmatch(value):
        return len(value) >= 6 and (label["sign"] != ":" or not re.match(r"\d+[:/]|:", value))
    # A plain word counts only in a line of a configuration file.
    starts_line = not before.rpartition("\n")[2].strip(" \t│>-+")
    return is_password and starts_line and text[span[1] : span[1] + 1] in ("", "\n", "\r") and "." not in value


def _value_at(text: str, start: int, sign: str = "") -> Span | None:
    """The value that begins here, without its quotes."""
    if quoted := _QUOTED_VALUE.match(text, start):
        value = quoted[2]
        # The quote may really close an earlier one, so several words count only if none could be an option or a path.
        if not re.search(r"\s", value) or _PASSPHRASE.fullmatch(value):
            return quoted.span(2)
    # After a colon a backtick is Markdown's; after an equals sign it runs a command.
    opening = re.compile(r"\\?['\"]|`(?=[^\s`]{1,300}`)" if ":" in sign else r"\\?['\"]").match(text, start)
    if bare := _BARE_VALUE.match(text, opening.end() if opening else start):
        return bare.start(), bare.start() + len(bare[0].removesuffix("**").rstrip(".,:]") or bare[0])
    return None


def _may_be_secret(text: str, span: Span) -> bool:
    value = text[slice(*span)]
    is_reference = _REFERENCE.match(value) and not text.startswith("'$", span[0] - 1)
    if is_reference or not any(map(str.isalnum, value)) or _NOT_A_VALUE.fullmatch(value):
        return False
    # Base64 has slashes too.
    mixed_case = len(value) >= 32 and 0.3 <= sum(map(str.isupper, value)) / len(value) <= 0.7 and value[0].isalnum()
    return not _PATH.match(value) or (len(value) >= 16 and "." not in value and (mixed_case or _is_random(value, 0.35)))


def _maskable_parts(text: str, start: int, end: int) -> Iterator[Span]:
    """A value up to any substitution, without its shell operators and any word after one that could be a command."""
    if substitution := _SUBSTITUTION.search(text, start, end):
        end = substitution.start()
    for piece in _PIECE.finditer(text, start, end):
        if piece.start() > start and _COMMAND_OR_FILE.match(piece[0]):
            return
        yield piece.span()


def _is_random(value: str, least: float = 0.2) -> bool:
    """Whether it changes between small letters, capitals and digits as often as a key does, and words do not."""
    kinds = [(each.isdigit(), each.isupper()) for each in value if each.isalnum()]
    return sum(one != other for one, other in pairwise(kinds)) >= least * len(value)
