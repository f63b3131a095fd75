import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udlite.text.languages import detect

SAMPLES = {
    "en": "The ferry was late again, so we walked along the river and talked about the harvest.",
    "de": "Die Fähre hatte wieder Verspätung, also gingen wir am Fluss entlang.",
    "es": "El barco llegó tarde otra vez, así que caminamos junto al río.",
    "ca": "El vaixell va tornar a arribar tard, i per això vam caminar vora el riu.",
    "da": "Færgen var forsinket igen, så vi gik langs åen og talte om, hvad der var sket.",
    "no": "Ferjen var forsinket igjen, så vi gikk langs elva og snakket om hva som hadde skjedd.",
    "cs": "Přívoz měl zase zpoždění, a tak jsme šli podél řeky.",
    "sk": "Kompa opäť meškala, a tak sme išli pozdĺž rieky.",
    "ru": "Паром опять опоздал, и мы пошли вдоль реки.",
    "uk": "Пором знову запізнився, і ми пішли вздовж річки.",
    "ja": "船がまた遅れたので、川沿いを歩きました。",
    "zh": "渡船又晚了，所以我们沿着河边走。",
    "ko": "배가 또 늦어서 우리는 강을 따라 걸었다.",
    "hu": "A komp megint késett, ezért a folyó mentén sétáltunk.",
}


@pytest.mark.parametrize("code", SAMPLES)
def test_a_sentence_however_it_is_typed(code):
    text = SAMPLES[code]
    assert detect(text) == detect(unicodedata.normalize("NFD", text)) == code
    assert detect(text.upper() * 3) == detect(f"{text}\n\n" * 300) == code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12:30 - 14:00 !!!",
        "https://example.org/de/la/que/los/por",
        "Ask Juan de la Cruz about it.",
        "She said c'est la vie and left the room without another word.",
        "Gallia est omnis divisa in partes tres, quarum unam incolunt Belgae, aliam Aquitani.",
    ],
)
def test_what_is_not_clearly_foreign(text):
    assert detect(text) in ("en", None)


@given(st.text())
def test_any_text_gets_an_answer_that_spaces_do_not_change(text):
    assert (detect(text) or "en") == (detect(f" {text}\n") or "en")
