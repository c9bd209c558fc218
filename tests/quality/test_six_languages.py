"""German, French, Spanish, Italian, Portuguese and Dutch, with the shipped weights."""

from unicodedata import normalize

import pytest

from engine.evaluation.stripping import StripOptions, strip_reference
from engine.evaluation.trial import restore_and_score
from engine.restore.request import Request
from engine.transcript.features import ENGINE_FEATURES, Feature
from tests.engine.restore.restoring import bare, engine, restore, restored, suggestions_of, text_of
from tests.engine.tongues import FRENCH, GERMAN, QUESTION, talk

INTERVIEWS = {
    "de": (
        "A: Wie sind Sie zu diesem Beruf gekommen?",
        "B: Das ist eine lange Geschichte. Mein Vater hatte eine Werkstatt in Hamburg, und ich habe ihm oft "
        "geholfen. Ich wusste schon früh, dass ich mit Holz arbeiten will.",
        "A: Was hat sich seitdem verändert?",
        "B: Die Maschinen sind besser, aber die Kunden haben weniger Zeit. Das finde ich schade.",
    ),
    "fr": (
        "A: Comment avez-vous choisi ce métier ?",
        "B: C'est une longue histoire. Mon père avait un atelier à Lyon, et je l'aidais souvent. Quand j'ai "
        "quitté l'école, je savais déjà ce que je voulais faire.",
        "A: Est-ce que le travail a changé depuis ?",
        "B: Oui, bien sûr. Les machines sont meilleures, mais les clients ont moins de temps.",
    ),
    "es": (
        "A: ¿Cómo eligió usted este oficio?",
        "B: Es una historia larga. Mi padre tenía un taller en Sevilla y yo le ayudaba mucho. Cuando terminé "
        "la escuela, ya sabía lo que quería hacer.",
        "A: ¿Qué ha cambiado desde entonces?",
        "B: Bueno, las máquinas son mejores, pero los clientes tienen menos tiempo.",
    ),
    "it": (
        "A: Come ha scelto questo mestiere?",
        "B: È una storia lunga. Mio padre aveva una bottega a Torino e io lo aiutavo spesso. Quando ho "
        "finito la scuola, sapevo già che cosa volevo fare.",
        "A: Che cosa è cambiato da allora?",
        "B: Le macchine sono migliori, ma i clienti hanno meno tempo. Questo mi dispiace.",
    ),
    "pt": (
        "A: Como é que o senhor escolheu essa profissão?",
        "B: É uma história longa. O meu pai tinha uma oficina em Lisboa e eu ajudava muito. Quando terminei "
        "a escola, já sabia o que queria fazer.",
        "A: O que mudou desde então?",
        "B: Bom, as máquinas são melhores, mas os clientes têm menos tempo.",
    ),
    "nl": (
        "A: Hoe bent u in dit vak terechtgekomen?",
        "B: Dat is een lang verhaal. Mijn vader had een werkplaats in Utrecht en ik hielp hem vaak. Toen ik "
        "van school kwam, wist ik al wat ik wilde doen.",
        "A: Wat is er sindsdien veranderd?",
        "B: De machines zijn beter, maar de klanten hebben minder tijd. Dat vind ik jammer.",
    ),
}


@pytest.mark.parametrize("name", ["gru", pytest.param("transformer", marks=pytest.mark.model)])
def test_most_marks_and_capitals_of_an_interview_come_back(name):
    in_turns = StripOptions(keep_turns=True)
    samples = [strip_reference(talk(*lines), in_turns) for lines in INTERVIEWS.values()]
    counts = restore_and_score(engine(name, "de"), samples, in_turns, Request()).counts
    assert counts["all marks"].f1 > 78
    assert counts["question"].f1 > 80
    assert counts["capital"].f1 > 88


def test_good_text_is_left_alone():
    found = [item for lines in INTERVIEWS.values() for item in suggestions_of(restore(talk(*lines)))]
    assert len([item for item in found if not item.cause]) <= 2


def test_a_bilingual_interview_is_restored_in_each_turns_language():
    given = talk(f"Tom: {QUESTION}", f"Ute: {bare(GERMAN)}", f"Luc: {bare(FRENCH)}")
    english, german, french = text_of(restore(given)).split("|")
    assert (english[:8], german[:9], french[:8]) == ("And what", "Im Sommer", "Le livre")
    assert "don't" not in french


def test_each_spanish_question_gets_its_opener_wherever_it_lies():
    text = restored(talk(bare(" ".join(line[3:] for line in INTERVIEWS["es"]).replace("¿", "") + " ") * 40))
    assert "".join(sign for sign in text if sign in "¿?") == "¿?" * text.count("?")
    assert text.count("¿Qué") + text.count("¿Cómo") >= 40


@pytest.mark.parametrize(("earlier", "space"), [("Bonjour.", "\u202f"), ("Ça va?", ""), ("Ça va ?", " ")])
def test_a_french_question_mark_has_its_space_unless_the_text_has_another_habit(earlier, space):
    given = talk(f"A: {earlier}", "B: est-ce que vous avez des questions", language="fr")
    assert (
        restored(given, features=ENGINE_FEATURES) == f"{earlier}|Est-ce que vous avez des questions{space}?"
    )


@pytest.mark.parametrize(
    ("code", "given", "wanted"),
    [
        ("de", "wir treffen uns am 3. mai mit dr. weber in berlin", "am 3. Mai mit Dr. Weber in Berlin"),
        ("fr", "l'europe a besoin de l'allemagne", "L'Europe a besoin de l'Allemagne"),
        ("it", "i cittadini dell'italia lo sanno", "I cittadini dell'Italia lo sanno"),
        ("nl", "ijs is 's morgens gevaarlijk", "IJs is 's morgens"),
    ],
)
def test_ordinals_titles_elisions_and_digraphs_follow_the_record(code, given, wanted):
    assert wanted in restored(talk(given, language=code))


@pytest.mark.parametrize(
    ("code", "given", "wanted"),
    [
        ("de", "Er kam äh um acht zur EM.", "Er kam um acht zur EM."),
        ("fr", "Euh, je ne sais pas.", "Je ne sais pas."),
        ("nl", "Er is ehm niemand.", "Er is niemand."),
        ("es", "Es muy bueno, ¿eh?", "Es muy bueno, ¿eh?"),
    ],
)
def test_only_a_languages_own_fillers_go(code, given, wanted):
    assert restored(talk(given, language=code), features={Feature.DISFLUENCIES, Feature.CAPITALS}) == wanted


def test_most_names_after_a_short_title_get_their_capital_and_no_title_shouts():
    names = ["rossi", "bianchi", "ferrari", "russo", "conti", "visser", "bakker", "jansen"]
    cases = [("it", f"ieri ho parlato con il {title}.") for title in ("dott", "sig")]
    cases += [("nl", f"ik heb gisteren gesproken met {title}.") for title in ("dhr", "mevr")]
    found = [
        restored(talk(f"{said} {name}", language=code)).split() for code, said in cases for name in names
    ]
    assert not any(words[-2].isupper() for words in found)
    assert sum(words[-1].istitle() for words in found) > 0.8 * len(found)


def test_a_short_answer_is_in_the_language_of_its_question_if_the_speaker_uses_both():
    asked = "I: und wo war ihr bruder zu dieser zeit"
    given = talk(
        f"B: {GERMAN}", f"B: {QUESTION} {QUESTION} " * 3, asked, "B: er war in köln", asked, "B: um acht"
    )
    assert text_of(restore(given, features=ENGINE_FEATURES)).lower().split("|")[3::2] == [
        "er war in köln.",
        "um acht.",
    ]


def test_a_glossarys_term_is_found_after_an_elision():
    given = talk("il travaille pour l'inria", language="fr")
    assert "l'INRIA" in restored(given, glossary=("INRIA",))


@pytest.mark.parametrize(
    ("code", "good"),
    [
        ("de", "Zum 75. und zum 150. Geburtstag am 7.11. kamen alle, wie Ludwig XIV. es wollte."),
        ("de", "Sie liest Kap. 4 und kommt am 9. Nov. wieder."),
        ("de", "Das sagte Dr. med. Weber am Montag."),
        ("fr", "J’ai vu mes voisins, c.-à-d. les gens du coin. Ils aiment les fruits, p. ex. les pommes."),
        ("es", "Llegué a las 8 a. m. con mi hermano. Me gustan las frutas, p. ej. las manzanas."),
        ("it", "Ho visto la dott.ssa Conti e la sig.ra Russo."),
        ("es", "¿Tienes frío?, me preguntó. —¿Y tú? —dijo él."),
        ("fr", "« Tu as froid ? » demanda son père."),
        ("nl", "Het was koud. 's Avonds bleven we thuis."),
    ],
)
def test_short_forms_and_quoted_questions_in_good_text_are_left_alone(code, good):
    assert restored(talk(good, language=code)) == good


@pytest.mark.parametrize(
    ("code", "given", "wanted"),
    [
        ("de", "WIR WOHNEN IN EINER GROßEN STADT UND DAS MACHT SPAẞ", "großen Stadt"),
        ("de", "WIR WOHNEN IN EINER GROßEN STADT UND DAS MACHT SPAẞ", "Spaß"),
        ("de", "sie sagte „ich komme morgen“", "morgen.“"),
        ("nl", "'s avonds blijven we altijd thuis", "'s Avonds"),
        ("nl", "'S AVONDS BLIJVEN WE ALTIJD THUIS", "'s Avonds"),
    ],
)
def test_a_languages_own_letters_and_quotation_marks_are_restored(code, given, wanted):
    assert wanted in restored(talk(given, language=code))


def test_german_in_the_spelling_of_before_1996_is_restored_like_todays():
    today = bare("Ich weiß, dass er gehen muss, weil er das ein bisschen früher gewusst hat.")
    assert restored(today.replace("ss", "ß")) == restored(today).replace("ss", "ß")


def test_accents_that_are_saved_apart_from_their_letters_make_no_difference():
    for lines in INTERVIEWS.values():
        text = " ".join(bare(line[3:]) for line in lines) + " müllertec"
        composed, apart = (
            restored(normalize(form, text), glossary=("MüllerTEC",)) for form in ("NFC", "NFD")
        )
        assert normalize("NFC", apart) == composed and "MüllerTEC" in composed


@pytest.mark.parametrize("foreign", ["er kam um neun nach hause", "ele tinha um gato preto"])
def test_no_word_is_taken_for_a_filler_in_foreign_speech_inside_an_english_turn(foreign):
    given = f"{foreign} and that was um the last time that any of us ever saw him in the village"
    text = restored(talk(given, language="en"), features={Feature.DISFLUENCIES})
    assert text == given.replace("was um", "was")
