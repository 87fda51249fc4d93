from pathlib import Path

import pytest

from bellpull.assistant.voice.spoken_text import LINE_LETTERS, spoken_lines
from bellpull.assistant.voice.voices import Voice


@pytest.mark.parametrize(
    ("markdown", "spoken"),
    [
        ("# Report\n\n- **one** thing\n  * `two_more`\n\n---\n> quoted", "Report.|one thing.|two more.|quoted."),
        ("See [the run](https://ci.example/1?x=2), or https://www.example.com/a/b.", "See the run, or example.com."),
        ("![a chart](chart.png) <https://me:pw@example.com/x>", "a chart example.com."),
        ("On ~~Tuesday~~ Wednesday", "On Wednesday."),
        ("| Job | Time |\n|---|:-:|\n| lint | 3 s |", "Job, Time.|lint, 3 s."),
        ("```sh\nmake all\n```\n```py\nunclosed", "make all.|unclosed."),
        ("- [x] pack\n- [ ] go", "Done: pack.|To do: go."),
        ("-5 °C, 2 * 3, 10² and <b>ｗｉｄｅ</b>", "-5 °C, 2 * 3, 10² and wide."),
        ("\ufeffOne\r\nTwo\x1b[0m", "One.|Two."),
    ],
)
def test_markdown_is_spoken_as_prose(markdown, spoken):
    assert "|".join(spoken_lines(None, markdown)) == spoken


@pytest.mark.parametrize(
    ("text", "longest"), [("word " * 3200, LINE_LETTERS), ("7" * 16_000, 40)], ids=["words", "digits"]
)
def test_an_endless_sentence_is_cut_with_nothing_lost(text, longest):
    lines = spoken_lines(None, text)
    assert max(map(len, lines)) <= longest
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") + "."


@pytest.mark.parametrize(
    ("language", "text", "foreign"),
    [
        ("en", "Café, 5 µs, 2π, nº 3 ✅", None),
        ("en", "Привет", "Cyrillic"),
        ("en", "Καλημέρα", "Greek"),
        ("ru", "Привет, GitHub", None),
        ("zh", "构建成功", None),
        ("zh", "こんにちは", "Hiragana"),
    ],
)
def test_a_voice_knows_which_scripts_it_cannot_speak(language, text, foreign):
    assert Voice(Path("any.onnx"), language, 22050).foreign_script(text) == foreign
