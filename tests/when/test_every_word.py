"""Every word of a phrase bears on its schedule, or the phrase is refused."""

import random

import pytest

from bellpull.when import WhenError, parse
from tests.when.cases import NOW

# Each part has two values. A phrase is a few parts in any order, whether or not they make sense together.
PARTS = {
    "en": """
    at (7:10am/8:10am); (4/5)pm; at 10:(20/40); (Tuesday/Friday); next (Monday/Saturday); (Tuesday/Friday)s;
    (tomorrow/the day after tomorrow); March (3/9); (April/June) 20; (5.12./6.12.); on the (4th/22nd); in (2/3) days;
    in (20/40) minutes; every (2/3) days; every (2/3) weeks; every (2/3) hours; every (2/3) Fridays; (daily/monthly);
    every (Monday/Thursday); every (2/3) nights; repeat (daily/monthly); then every (2/3) weeks;
    (Saturday/March 20) onwards;
    until (August/October); until May (2/28); starting (February/March) 2; for (40/400) days; for the next (2/5) months;
    (4/6) times; (Tokyo/London) time; before (3/4)pm; (2/3) days before; (first/last) Friday of the month;
    in the (morning/evening); mon (wed/thu) fri; Sat-(Mon/Tue); from (9/10) to 5; at the (end/start) of the month
    """,
    "zh": """
    早上(7/8)点; 下午3点(20/40)分; 周(二/五); 下周(一/六); (明天/后天); 3月(3/9)日; (4/22)号; (2/3)天后; (20/40)分钟后;
    每(2/3)天; 每(2/3)周; 每周(一/四); 每(天/月); 直到(5/8)月2日;
    共(4/6)次; 持续(40/400)天; (东京/伦敦)时间; 提前(10/20)分钟
    """,
    "de": """
    um (7/8) Uhr; halb (8/9); um 10:(20/40); (Dienstag/Freitag); (dienstags/freitags); nächsten (Montag/Samstag);
    (5.12./6.12.); am (4./22.); in (2/3) Tagen; alle (2/3) Wochen; alle (2/3) Stunden; (täglich/monatlich);
    jeden (zweiten/dritten) Freitag; bis (2./28.) Mai; ab (2./9.) März; (4/6) mal;
    für (40/400) Tage; (abends/vormittags)
    """,
    "es": """
    a las (7/8); a las 10 y (media/cuarto); el (martes/viernes); los (martes/viernes); el (3/9) de marzo; el día (4/22);
    en (2/3) días; cada (2/3) semanas; cada (2/3) horas; cada (día/mes); hasta el (2/28) de mayo; (4/6) veces;
    a partir del (2/9) de marzo; durante (40/400) días; por la (mañana/noche); el (lunes/sábado) que viene
    """,
    "fr": """
    à (7/8)h; à 10h(20/40); (mardi/vendredi); le (mardi/vendredi); le (3/9) mars; le (4/22); dans (2/3) jours;
    toutes les (2/3) semaines; toutes les (2/3) heures; chaque (jour/mois); jusqu'au (2/28) mai; (4/6) fois;
    à partir du (2/9) mars; pendant (40/400) jours; le (matin/soir); (lundi/samedi) prochain; un jour sur (deux/trois)
    """,
}


def both_values(part):
    before, values, after = part.replace(")", "(").split("(")
    return [before + value + after for value in values.split("/")]


def schedule_of(words, language):
    try:
        return parse(("" if language == "zh" else " ").join(words), NOW, language=language)
    except WhenError:
        return None


@pytest.mark.parametrize("language", PARTS)
def test_changing_any_value_changes_the_schedule(language):
    rng, parts = random.Random(language), [both_values(part.strip()) for part in PARTS[language].split(";")]
    compared, ignored = 0, []
    for _ in range(2500 if language == "en" else 800):
        chosen = [rng.sample(values, 2) for values in rng.sample(parts, rng.randint(2, 4))]
        words = [values[0] for values in chosen]
        if not (schedule := schedule_of(words, language)):
            continue
        for index, (_, other) in enumerate(chosen):
            compared += 1
            if schedule_of([*words[:index], other, *words[index + 1 :]], language) == schedule:
                ignored.append((words, other))
    assert compared > 200
    assert ignored == []
